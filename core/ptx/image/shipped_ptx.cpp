#include "core/ptx/image/shipped_ptx.hpp"

#include "core/ptx/image/image_bytes.hpp"

#include <algorithm>
#include <cstring>

namespace qs {

std::string_view imageAt(const void* address) {
    const auto* text = static_cast<const char*>(address);
    const auto startsWith = [&](std::string_view start) { return std::strncmp(text, start.data(), start.size()) == 0; };
    if (address == nullptr)
        return {};
    if (startsWith(FatbinWrapper::kMagic)) {
        FatbinWrapper wrapper;
        std::memcpy(&wrapper, address, sizeof wrapper);
        return wrapper.isOfOneFile() ? imageAt(wrapper.fatbin) : std::string_view();
    }
    if (startsWith(kFatbinMagic))
        return {text, fatbinSize({text, kFatbinHeaderBytes})};
    const char first = text[std::strspn(text, " \t\r\n")];
    return first == '/' || first == '.' ? text : std::string_view();
}

std::string_view cubinAt(const void* address) {
    constexpr std::string_view kElf64 = "\177ELF\2";
    const auto* bytes = static_cast<const char*>(address);
    if (address == nullptr || std::strncmp(bytes, kElf64.data(), kElf64.size()) != 0)
        return {};
    // It ends with its table of sections or that of segments. The header has each one's offset, stride and count.
    const std::string_view header(bytes, 64);
    const auto endOfTable = [&](std::uint64_t offsetAt, std::uint64_t strideAt) {
        const std::uint64_t stride = numberAt<std::uint16_t>(header, strideAt);
        return numberAt<std::uint64_t>(header, offsetAt) + stride * numberAt<std::uint16_t>(header, strideAt + 2);
    };
    return {bytes, std::max(endOfTable(0x20, 0x36), endOfTable(0x28, 0x3A))};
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
        if (entry.kind != FatbinEntry::Kind::Cubin || !entry.view().suits(card))
            continue;
        std::erase_if(code, [&](const FatbinEntry& older) { return older.architecture < entry.architecture; });
        if (code.empty() || code.front().architecture == entry.architecture)
            code.push_back(entry.view());
    }
    std::vector<FatbinEntry> sources;
    for (const Entry& entry : entries_)
        if (entry.kind == FatbinEntry::Kind::Ptx && entry.architecture == virtualArchitecture &&
            entry.view().suits(card) &&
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
