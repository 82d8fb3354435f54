#pragma once

#include "core/capture/watch/own_frames.hpp"
#include "core/model/timeline/event_sink.hpp"

#include <QThreadPool>

#include <future>
#include <map>
#include <unordered_map>

namespace qs {

/// Resolves the taps' stacks. That is done on a thread of its own, since reading a large program's debug information
/// takes seconds.
class CallSites {
public:
    CallSites() { resolver_.setMaxThreadCount(1); }

    /// `frames` is as in a TapStack record.
    void add(std::uint64_t stack, std::string_view frames);
    [[nodiscard]] bool isPending(std::uint64_t stack) const;
    /// The stack's index, after waiting for it to be resolved. kNone if it is unknown or has no frame of the program's.
    std::uint32_t indexOf(std::uint64_t stack, std::string_view kernel, EventSink& sink);

private:
    struct Entry {
        std::future<std::vector<ResolvedFrame>> frames; ///< Until it has an index.
        std::uint32_t index = kNone;
    };

    std::vector<ResolvedFrame> resolve(std::string_view frames);

    std::unordered_map<std::uint64_t, Entry> stacks_;
    // Only the resolver's thread uses these. resolver_ comes last, so that it stops before they are destroyed.
    DebugInfo debugInfo_;
    std::map<std::pair<std::string, std::uint64_t>, std::vector<SourcePlace>> places_;
    QThreadPool resolver_;
};

} // namespace qs
