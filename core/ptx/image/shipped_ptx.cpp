#include "core/ptx/image/shipped_ptx.hpp"

#include "core/base/error.hpp"

#include <algorithm>
#include <cstring>

namespace qs {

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

ShippedPtx::ShippedPtx(std::string_view image) {
    if (!isFatbin(image)) {
        text_ = image;
        return;
    }
    try {
        const std::vector<FatbinEntry> entries = fatbinEntries(image);
        if (std::ranges::count(entries, FatbinEntry::Kind::Ptx, &FatbinEntry::kind) == 0)
            return;
        for (const FatbinEntry& entry : entries)
            entries_.push_back({entry.kind, entry.architecture, std::string(entry.header),
                                std::string(entry.kind == FatbinEntry::Kind::Ptx ? entry.payload : "")});
    } catch (const DamagedData&) {
        entries_.clear();
    }
}

std::optional<ShippedPtx::Source> ShippedPtx::sourceOf(unsigned card, unsigned virtualArchitecture) const {
    if (!text_.empty())
        return Source{text_, std::nullopt};
    // The driver takes the newest machine code that the card can run.
    std::vector<FatbinEntry> code;
    for (const Entry& entry : entries_) {
        if (entry.kind != FatbinEntry::Kind::Cubin || entry.architecture > card || entry.architecture / 10 != card / 10)
            continue;
        std::erase_if(code, [&](const FatbinEntry& older) { return older.architecture < entry.architecture; });
        if (code.empty() || code.front().architecture == entry.architecture)
            code.push_back(entry.view());
    }
    std::vector<FatbinEntry> sources;
    for (const Entry& entry : entries_)
        if (entry.kind == FatbinEntry::Kind::Ptx && entry.architecture == virtualArchitecture &&
            (code.empty() || code.front().specialisation() == entry.view().specialisation()))
            sources.push_back(entry.view());
    if (sources.size() != 1 || code.size() > 1 || sources.front().isToBeLinked())
        return std::nullopt;
    std::optional<std::string> text = sources.front().unpacked();
    if (!text)
        return std::nullopt;
    text->resize(std::min(text->size(), text->find('\0')));
    return Source{std::move(*text), sources.front()};
}

} // namespace qs
