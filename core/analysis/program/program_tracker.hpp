#pragma once

#include "core/analysis/figures/clock_map.hpp"
#include "core/analysis/program/busy_time.hpp"
#include "core/analysis/program/call_tally.hpp"
#include "core/analysis/program/gpu_activity.hpp"
#include "core/analysis/program/slower_cards.hpp"
#include "core/model/timeline/event_block.hpp"

namespace qs {

/// Turns all of a program's calls and operations into figures, by what each had to wait for.
class ProgramTracker {
public:
    /// It judges cards that are slower by each of the factors, which rise. Calls and idling count only `within`.
    ProgramTracker(const Segment& segment, Traces& traces, Figures& figures, const std::vector<double>& factors,
                   Span within);

    /// Adds an operation, and the calls before it. Operations come in order, once nothing more will be learnt of them.
    /// `standIn` is taken as the time of a kernel that has none.
    void add(const EventBlock& block, std::size_t operation, Nanos standIn);
    /// Adds the calls after a block's last operation.
    void endBlock(const EventBlock& block);
    /// Nothing more will come.
    void finish() { activity_.advanceTo(Nanos::max()); }
    void conclude();

private:
    /// An operation, as later ones see it.
    struct Known {
        std::uint64_t id = 0;
        /// kTimeHorizon if the operation never ended. For an untimed one, the earliest possible end.
        Nanos end = -kTimeHorizon;
        std::uint32_t kernel = kNone; ///< The operation's own kernel, or the last kernel that it followed.
        SlowerCards::Place place{};
        OperationKind kind = OperationKind::Kernel;
        Site site{};
    };
    /// What a call or its work has to wait for.
    struct Before {
        Nanos end = -kTimeHorizon;
        std::uint32_t kernel = kNone;
        bool endIsExact = true;
        std::optional<Site> hostFunction{};

        void include(const Known& operation);
    };

    [[nodiscard]] Nanos lastKnownEnd() const { return std::max(program_.lastEnd, segment_.inherited.until); }
    [[nodiscard]] const Known* find(std::uint64_t operation) const;
    template <class Use>
    void withEachModel(Use use) {
        use(slower_);
        if (unheld_)
            use(*unheld_);
    }
    void addCallsBefore(const EventBlock& block, const GpuOperation& operation);
    void addCallWithoutWork(const EventBlock& block, std::uint32_t index);
    /// Fills earlier_ with the operations that the call links to, and with `tail`, the stream's last, if given.
    Before gatherEarlier(const EventBlock& block, std::uint32_t call, const Known* tail);
    SlowerCards::Place submit(Span call, std::uint32_t thread, const GpuOperation& operation);
    /// Counts the call, and returns whether it blocked its thread until the earlier operations had ended.
    bool tally(const HostCall& call, const Before& before, bool mayHideWait, std::uint32_t launched = kNone);
    void coverAfter(const HostCall& call, const Known& operation);
    void addToPiles(Span call, std::optional<Span> ran, Nanos standIn, const Known& operation);
    void addCopy(const GpuOperation& operation, Span ran, const Site& site);

    const Segment& segment_;
    Traces& traces_;
    Figures& figures_;
    ProgramFigures& program_;
    Span within_;
    ClockMap clocks_;
    BusyTime busy_;
    Nanos neverStarted_{}; ///< The likely time of the work that was never seen to start.
    SlowerCards slower_;
    std::optional<SlowerCards> unheld_; ///< This card, had steering not held the program back.
    GpuActivity activity_;
    CallTally calls_;

    std::uint32_t nextCall_ = 0;
    std::deque<Known> recent_;
    std::unordered_map<std::uint32_t, Known> tails_; ///< By stream.
    std::vector<Known> earlier_;
    /// By thread and stream. A wait holds back only its own thread, so it takes effect when that one queues more.
    struct Covers {
        std::map<std::uint32_t, std::uint64_t> byOwnWaits;
        std::map<std::uint32_t, std::uint64_t> bySteering;
        Nanos until{}; ///< When the last of those waits returned.
    };
    std::unordered_map<std::uint32_t, Covers> covers_;
    // No work starts before its call or ends after the wait for it, so these bound the error of the GPU's clock.
    std::optional<Nanos> leastLead_;
    std::optional<Nanos> leastWake_;
};

} // namespace qs
