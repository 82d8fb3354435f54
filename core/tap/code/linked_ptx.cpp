#include "core/tap/code/linked_ptx.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

namespace qs::tap {
namespace {

/// A program loads what it has linked soon after, and may go on linking for ever.
constexpr std::size_t kMostKeptLinks = 256;

struct CompletedLink {
    std::string cubin;
    std::string ptx;
};

struct Links {
    std::mutex mutex;
    std::map<CUlinkState, std::string> inputs; ///< Of the open links that have any.
    std::deque<CompletedLink> completed;       ///< The newest first.
};

Links& links() {
    static auto* all = new Links;
    return *all;
}

} // namespace

void noteLinkInput(CUlinkState link, std::string_view ptx) {
    const std::scoped_lock lock(links().mutex);
    if (const auto [input, isFirst] = links().inputs.try_emplace(link, ptx); !isFirst)
        input->second.clear();
}

void noteLinkCompleted(CUlinkState link, std::string_view cubin) {
    const std::scoped_lock lock(links().mutex);
    const auto input = links().inputs.find(link);
    if (input == links().inputs.end() || input->second.empty())
        return;
    links().completed.push_front({std::string(cubin), input->second});
    if (links().completed.size() > kMostKeptLinks)
        links().completed.pop_back();
}

void noteLinkDestroyed(CUlinkState link) {
    const std::scoped_lock lock(links().mutex);
    links().inputs.erase(link);
}

std::string ptxLinkedInto(std::string_view cubin) {
    const std::scoped_lock lock(links().mutex);
    // The linker may pad its output.
    const auto link = std::ranges::find_if(links().completed,
                                           [&](const CompletedLink& each) { return each.cubin.starts_with(cubin); });
    return link != links().completed.end() ? link->ptx : "";
}

} // namespace qs::tap
