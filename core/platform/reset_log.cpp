#include "core/platform/reset_log.hpp"

#include <algorithm>

namespace qs {
namespace {

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

} // namespace

bool isKernelLogTimeout(std::string_view line) {
    // Xid 8: the GPU stopped processing. Xid 109: a context switch timed out.
    return contains(line, "NVRM: Xid") && (contains(line, "): 8,") || contains(line, "): 109,"));
}

bool isSystemEventTimeout(std::string_view xml) {
    if (contains(xml, ">4101</EventID>"))
        return contains(xml, "nvlddmkm");
    // The driver logs 153 for other errors too.
    return contains(xml, ">153</EventID>") && contains(xml, "nvlddmkm") && contains(xml, "TDR");
}

std::vector<Nanos> distinctResets(std::vector<Nanos> entryAges) {
    constexpr Nanos kOneReset = 5s;
    std::sort(entryAges.begin(), entryAges.end());
    std::vector<Nanos> resets;
    for (const Nanos age : entryAges)
        if (resets.empty() || age - resets.back() > kOneReset)
            resets.push_back(age);
    return resets;
}

} // namespace qs
