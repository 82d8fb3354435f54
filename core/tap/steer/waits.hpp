#pragma once

// How a thread sleeps through the program's own waits.

#include "core/scheduler/wait_predictor.hpp"
#include "core/tap/call_table.hpp"
#include "core/tap/tap.hpp"

namespace qs::tap {

/// One wait of the calling thread's.
class ProgramWait {
public:
    explicit ProgramWait(const TapEnter& call);

    /// The awaited work has just been found busy, and should take about this long in all.
    void sleep(Nanos expected);
    /// The work is over: seen so beforehand, or because the driver's own wait has returned.
    void noteEnd(bool wasSeen);
    /// Whether the wait is likely to be so long that waking from the driver's blocking sync would add little.
    [[nodiscard]] bool isLikelyLong(Nanos expected) const;

private:
    scheduler::WaitPredictor& predictor_;
    Nanos began_ = monotonicNow();
    Nanos lastBusy_{};
};

bool sleeps(SteeredSync sync);
/// Whether a call that copies certainly waits for the work in front of it.
bool hidesWait(const CallShape& shape, const CUpti_CallbackData& data);

void sleepBeforeQuery(const TapEnter& query);

/// Notes the thread's latest work, since waits that follow the same work are likely to be equally long.
void noteWorkBeforeWait(std::uint64_t identity);

} // namespace qs::tap
