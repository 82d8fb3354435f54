#include "core/tap/steer/waits.hpp"

#include "core/model/wake_margin.hpp"
#include "core/tap/polling.hpp"
#include "core/tap/stacks.hpp"
#include "core/tap/steer/orders.hpp"
#include "core/tap/steer/own_calls.hpp"

namespace qs::tap {
namespace {

using scheduler::ShortSleeps;

constexpr Nanos kPollSleep = 1ms;

struct Sleeper {
    std::array<scheduler::WaitPredictor, 61> predictors{};
    ShortSleeps shortSleeps;
    std::uint64_t lastWork = 0;
    WakeMargin lateness{50us, 2ms};
    std::uint64_t sleptBefore = 0; ///< The stream or event of a polling loop.
    unsigned queriesSinceSleep = 0;
};
thread_local Sleeper sleeper;

void sleepInShortStepsUntil(Nanos due) {
    const Nanos began = monotonicNow();
    const Nanos cpuBefore = threadCpuTime().value_or(0ns);
    for (Nanos now = began; now < due; now = monotonicNow())
        preciseSleep(std::min(due - now, ShortSleeps::kLength));
    sleeper.shortSleeps.slept(monotonicNow() - began, threadCpuTime().value_or(0ns) - cpuBefore);
}

void sleepFor(Nanos time, Nanos usualWait) {
    const Nanos due = monotonicNow() + time;
    if (time > ShortSleeps::kLength && sleeper.shortSleeps.suits(usualWait, sleeper.lateness.time()))
        sleepInShortStepsUntil(due);
    else
        preciseSleep(time);
    sleeper.lateness.noteWait(monotonicNow() - due > sleeper.lateness.time());
}

} // namespace

ProgramWait::ProgramWait(const TapEnter& call)
    : predictor_(sleeper.predictors.at((sleeper.lastWork ^ call.name) % sleeper.predictors.size())) {}

void ProgramWait::sleep(Nanos expected) {
    if (lastBusy_ == 0ns && isRecorded())
        takeStackAhead(predictor_.usual());
    lastBusy_ = monotonicNow() - began_;
    const SteeredSync sync = controlsNow().sync;
    if (sync != SteeredSync::Predictive)
        preciseSleep(sync == SteeredSync::Poll ? kPollSleep : scheduler::timeBetweenLooks(lastBusy_));
    else if (const Nanos time = predictor_.sleepAt(lastBusy_, sleeper.lateness.time(), expected); time > 0ns)
        sleepFor(time, std::max(predictor_.usual(), lastBusy_));
}

void ProgramWait::noteEnd(bool wasSeen) {
    const Nanos took = monotonicNow() - began_;
    predictor_.ended(wasSeen ? lastBusy_ : took, took);
}

bool ProgramWait::isLikelyLong(Nanos expected) const {
    // Waking takes up to a tenth of this.
    constexpr Nanos kLong = 2ms;
    return predictor_.usual() == 0ns || std::max(predictor_.usual(), expected) >= kLong;
}

bool sleeps(SteeredSync sync) {
    return sync == SteeredSync::Blocking || sync == SteeredSync::Poll || sync == SteeredSync::Predictive;
}

bool hidesWait(const CallShape& shape, const CUpti_CallbackData& data) {
    const HiddenWait hidden = shape.hiddenWait != nullptr ? shape.hiddenWait(data.functionParams) : HiddenWait();
    if (hidden.ifPageable == 0)
        return hidden.always;
    const OwnCalls own;
    unsigned type = 0;
    return cuda().PointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, hidden.ifPageable) != CUDA_SUCCESS;
}

void sleepBeforeQuery(const TapEnter& query) {
    // A loop over several streams sleeps once each time round.
    constexpr unsigned kMostQueriesAwake = 16;
    constexpr Nanos kWorthSleeping = 200us;
    const Nanos spinning = timeInTightLoop();
    const std::uint64_t handle = query.call == TapCall::EventPoll ? query.event : query.stream;
    if (spinning < kWorthSleeping || !sleeps(controlsNow().sync))
        return;
    if (handle != sleeper.sleptBefore && ++sleeper.queriesSinceSleep < kMostQueriesAwake)
        return;
    sleeper.sleptBefore = handle;
    sleeper.queriesSinceSleep = 0;
    preciseSleep(std::min(2 * scheduler::timeBetweenLooks(spinning), kPollSleep));
}

void noteWorkBeforeWait(std::uint64_t identity) {
    sleeper.lastWork = identity;
}

} // namespace qs::tap
