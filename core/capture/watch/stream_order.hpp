#pragma once

#include "core/wire/tap_records.hpp"

#include <map>
#include <vector>

namespace qs {

/// CUDA's rules for what waits for what: streams, events and the legacy default stream. Calls come in the order in
/// which they began.
class StreamOrder {
public:
    struct Stream;
    /// An operation, and with it all that came before it in its stream.
    struct Mark {
        std::uint64_t operation = 0;
        Stream* stream = nullptr;
    };
    /// One mark for each stream, at most.
    using Frontier = std::vector<Mark>;

    struct Context {
        Stream* legacy = nullptr;
        Frontier sinceLegacy; ///< The work of blocking streams that the legacy stream has not yet waited for.
        Frontier tails;
    };
    struct Stream {
        Context* context = nullptr;
        bool blocking = false; ///< The stream synchronizes implicitly with the legacy default stream.
        std::optional<std::uint64_t> tail{};
        Frontier awaited{}; ///< What its next work waits for in other streams.
        // The remaining fields belong to the caller.
        std::uint32_t track = kNone;
        std::optional<std::uint64_t> lastCovered{};
        Nanos lastEnd{};
    };

    Stream& streamOf(const TapEnter& call);
    /// For work whose call was not seen, by CUPTI's number for its stream.
    Stream& streamOf(const TapWork& work);
    void learnNumber(const TapWork& work, Stream& stream) {
        numbered_[callKey(processOf(work.key), work.stream)] = &stream;
    }

    void create(const TapEnter& call, std::uint64_t handle);
    void recordEvent(const TapEnter& call);
    /// Returns false if the event was not seen to be recorded.
    bool awaitEvent(const TapEnter& call);

    /// Returns what the work has to wait for in other streams.
    Frontier queue(Stream& stream, std::uint64_t lastOperation);
    /// What a wait, a poll or a free is for.
    Frontier awaitedBy(const TapEnter& call);
    /// Adds to `frontier` the work that ended in `during` and whose call was not seen. The handle of its stream is not
    /// known, so a wait cannot be matched to it by stream.
    void addUnannounced(std::uint32_t process, Span during, Frontier& frontier);

private:
    Context& contextOf(const TapEnter& call) { return contexts_[callKey(processOf(call.key), call.context)]; }
    /// What work that is queued now would wait for in other streams.
    static Frontier dependenciesOf(const Stream& stream);
    static Frontier frontierOf(Stream& stream);

    using Handle = std::pair<std::uint64_t, std::uint64_t>;
    std::map<std::uint64_t, Context> contexts_;
    std::map<std::pair<Handle, std::uint32_t>, Stream> streams_;
    std::map<std::uint64_t, Stream> unannounced_;
    std::map<std::uint64_t, Stream*> numbered_;
    std::map<Handle, Frontier> events_;
};

} // namespace qs
