#include "core/gpu/ptx/twinned_image.hpp"

#include "core/base/error.hpp"
#include "core/ptx/image/fatbin.hpp"

#include <algorithm>
#include <cstring>

namespace qs {
namespace {

/// The driver would take minutes to compile more.
constexpr std::size_t kLargestPtx = 8 << 20;

/// Those of the highest architecture.
template <class Fits>
std::vector<FatbinEntry> bestOf(std::vector<FatbinEntry> entries, FatbinEntry::Kind kind, Fits fits) {
    std::erase_if(entries, [&](const FatbinEntry& entry) { return entry.kind != kind || !fits(entry.architecture); });
    unsigned best = 0;
    for (const FatbinEntry& entry : entries)
        best = std::max(best, entry.architecture);
    std::erase_if(entries, [&](const FatbinEntry& entry) { return entry.architecture != best; });
    return entries;
}

std::optional<FatbinEntry> ptxThatStandsIn(std::string_view fatbin, unsigned card) {
    const std::vector<FatbinEntry> entries = fatbinEntries(fatbin);
    const std::vector<FatbinEntry> code = bestOf(
        entries, FatbinEntry::Kind::Cubin, [&](unsigned built) { return built <= card && built / 10 == card / 10; });
    const std::vector<FatbinEntry> ptx = bestOf(entries, FatbinEntry::Kind::Ptx, [&](unsigned built) {
        return code.empty() ? built <= card : built == code.front().architecture;
    });
    if (ptx.size() != 1 || code.size() > 1 || ptx.front().isToBeLinked() || ptx.front().size() > kLargestPtx)
        return std::nullopt;
    if (!code.empty() && code.front().specialisation() != ptx.front().specialisation())
        return std::nullopt;
    return ptx.front();
}

TwinnedImage fromPtx(std::string_view ptx) {
    TwinnedModule module = withTwins(ptx);
    const bool hasTwin = std::ranges::any_of(module.kernels, [](const auto& kernel) { return !kernel.twin.empty(); });
    return {hasTwin ? std::move(module.ptx) : "", std::move(module.kernels)};
}

} // namespace

TwinnedImage twinnedImage(std::string_view image, unsigned architecture) try {
    if (!isFatbin(image))
        return image.size() <= kLargestPtx ? fromPtx(image) : TwinnedImage();
    const std::optional<FatbinEntry> entry = ptxThatStandsIn(image, architecture);
    const std::optional<std::string> ptx = entry ? entry->unpacked() : std::nullopt;
    TwinnedImage twinned = ptx ? fromPtx(*ptx) : TwinnedImage();
    if (!twinned.image.empty())
        twinned.image = entry->aloneWith(twinned.image);
    twinned.replacesMachineCode = std::ranges::any_of(
        fatbinEntries(image), [](const FatbinEntry& each) { return each.kind == FatbinEntry::Kind::Cubin; });
    return twinned;
} catch (const DamagedData&) {
    return {};
}

std::string_view imageAt(const void* address) {
    // What nvcc's host code registers. Version 2 is code that was linked from several files.
    struct Wrapper {
        std::uint32_t magic;
        std::uint32_t version;
        const void* fatbin;
    };
    const auto* text = static_cast<const char*>(address);
    const auto startsWith = [&](std::string_view start) { return std::strncmp(text, start.data(), start.size()) == 0; };
    if (address == nullptr)
        return {};
    if (startsWith("\xB1\x43\x62\x46")) {
        Wrapper wrapper{};
        std::memcpy(&wrapper, address, sizeof wrapper);
        return wrapper.version == 1 ? imageAt(wrapper.fatbin) : std::string_view();
    }
    if (startsWith(kFatbinMagic))
        return {text, fatbinSize({text, kFatbinHeaderBytes})};
    const char first = text[std::strspn(text, " \t\r\n")];
    return first == '/' || first == '.' ? text : std::string_view();
}

} // namespace qs
