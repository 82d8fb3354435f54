#pragma once

#include "core/capture/watch/call_queue.hpp"
#include "core/capture/watch/call_sites.hpp"
#include "core/capture/watch/sighted.hpp"
#include "core/capture/watch/tap_tables.hpp"

namespace qs {

/// Turns the calls that the queue lets go into events, each with its work and its links.
class CallWriter {
public:
    CallWriter(TapTables& tables, CallSites& sites, Sighted& sighted)
        : tables_(tables), sites_(sites), sighted_(sighted) {}

    /// Notes what a wait is for, before other threads' later work gets in between.
    void noteAwaited(TappedCall& call) { call.awaited = order_.awaitedBy(call.enter); }
    /// `ranDespiteError` is for a launch that returned its own kernel's failure.
    void write(const TappedCall& call, bool ranDespiteError, EventSink& sink);
    void writeUnannounced(const TapWork& work, EventSink& sink) { writeUnannounced(work, order_.streamOf(work), sink); }
    /// The same where the handle of its stream is known.
    void writeUnannounced(const TapWork& work, std::uint64_t handle, EventSink& sink) {
        writeUnannounced(work, order_.streamOf(TapEnter{.key = work.key, .stream = handle}), sink);
    }
    /// Adds the times of a launch that was written before they were known. Returns false for any other work.
    bool addProgress(const TapWork& work, EventSink& sink);

    struct Overdue {
        std::uint64_t name = 0; ///< A hash.
        Nanos since{};          ///< On the monotonic clock.
    };
    /// The kernel that has been next in its stream for longest, and has not ended.
    [[nodiscard]] std::optional<Overdue> mostOverdue() const;

private:
    using Stream = StreamOrder::Stream;
    struct Unfinished {
        std::uint64_t id = 0;
        Stream* stream = nullptr;
        Nanos queued{};
        std::optional<std::uint64_t> kernel{};
    };

    HostCall describe(const TappedCall& call, EventSink& sink);
    GpuOperation operationFor(const TapWork& work, Stream& stream, Nanos queued, EventSink& sink);
    std::vector<TapWork> workOf(const TappedCall& call, bool ranDespiteError);
    void writeWork(const TappedCall& call, const std::vector<TapWork>& work, EventSink& sink);
    void writeUnannounced(const TapWork& work, Stream& stream, EventSink& sink);
    void writeWait(const TappedCall& call, EventSink& sink);
    void add(const HostCall& call, const StreamOrder::Frontier& after, EventSink& sink);

    TapTables& tables_;
    CallSites& sites_;
    Sighted& sighted_;
    StreamOrder order_;
    std::uint64_t nextId_ = 0;
    Nanos lastReturn_{};
    std::map<std::pair<std::uint64_t, std::uint64_t>, Unfinished> unfinished_; ///< By key and serial.
    std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint32_t> stacksOfWork_;
    std::vector<GpuOperation> operations_;
    std::vector<std::uint64_t> links_;
};

} // namespace qs
