#pragma once

#include "core/capture/import/foreign_trace.hpp"
#include "core/capture/import/range_names.hpp"
#include "core/capture/import/traced_calls.hpp"
#include "core/capture/watch/call_writer.hpp"

namespace qs {

/// Turns a trace into events, as if the tap had seen its calls. Methods throw DamagedData.
class TracePlayer {
public:
    /// Begins the segment.
    TracePlayer(const ForeignTrace& trace, SegmentPlan plan, EventSink& sink);

    /// In the order of ForeignTrace::forEach.
    void take(const TracedEvent& event, EventSink& sink);
    /// Ends the segment, and words what the trace lacks.
    void finish(EventSink& sink);

    /// The first error of the driver's that leaves a context dead.
    [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }

private:
    /// A call whose stream, event and GPU work are still being collected.
    struct Gathered {
        TracedCall call;
        TracedTarget target{};
        std::vector<TapWork> work{};
    };

    /// Converts a time of the trace to a clock on which the trace begins just after 0.
    [[nodiscard]] Nanos placed(Nanos time) const;
    [[nodiscard]] std::uint64_t handleOf(std::uint32_t process, std::uint32_t stream) const;
    const CallMeaning& meaningOf(std::uint32_t name);
    std::uint64_t innermostRange(std::uint64_t thread, Nanos time);

    void addRange(const TracedRange& range, EventSink& sink);
    void addWork(TapWork work, EventSink& sink);
    void writeGathered(EventSink& sink);
    TappedCall asTapped(Gathered& gathered, TapCall kind);
    /// Returns false if the call is to be left out.
    bool settleWhatIsMissing(TappedCall& call);
    void addQuery(TappedCall query, EventSink& sink);
    void endPolling(std::uint64_t thread, EventSink& sink);

    const ForeignTrace& trace_;
    std::string program_;
    RangeNames rangeNames_;
    TapTables tables_;
    CallSites noSites_;
    Sighted sighted_;
    CallWriter writer_{tables_, noSites_, sighted_};
    std::optional<Gathered> gathered_;
    std::unordered_map<std::uint32_t, CallMeaning> meanings_;
    std::map<std::uint32_t, std::uint32_t> legacyStreams_;     ///< By process.
    std::map<std::uint64_t, Nanos> streamEnds_;                ///< By callKey of the process and the stream.
    std::map<std::uint64_t, std::vector<TracedRange>> ranges_; ///< By thread, the innermost last.
    std::map<std::uint64_t, TappedCall> polls_;                ///< By thread.
    std::map<std::uint32_t, int> captures_;                    ///< By process.
    std::map<std::uint64_t, std::size_t> graphSizes_;          ///< The size of each graph at its first launch.
    std::uint64_t lostLaunches_ = 0;
    std::optional<Failure> failure_;
};

} // namespace qs
