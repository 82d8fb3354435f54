#include "core/ptx/image/fatbin.hpp"

#include "core/ptx/image/image_bytes.hpp"
#include "core/ptx/syntax/module.hpp"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>

namespace qs {
namespace {

// Offsets in the image's header.
constexpr std::uint64_t kVersionAt = 4;
constexpr std::uint64_t kHeaderSizeAt = 6;
constexpr std::uint64_t kEntriesSizeAt = 8;
// And in an entry's.
constexpr std::uint64_t kEntryVersionAt = 2;
constexpr std::uint64_t kEntryHeaderSizeAt = 4;
constexpr std::uint64_t kPayloadSizeAt = 8;
constexpr std::uint64_t kPackedSizeAt = 16;
constexpr std::uint64_t kOptionsPlaceAt = 20;
constexpr std::uint64_t kPtxVersionAt = 24;
constexpr std::uint64_t kArchitectureAt = 28;
constexpr std::uint64_t kFlagsAt = 40;
constexpr std::uint64_t kUnpackedSizeAt = 56;

constexpr std::uint64_t kPackingFlags = 0xf000;
constexpr std::uint64_t kLz4 = 0x2000;
constexpr std::uint64_t kZstd = 0x8000;
constexpr std::uint64_t kForOneCard = 0x100000;
constexpr std::uint64_t kForOneFamily = 0x200000;
constexpr std::uint64_t kFor64BitLinux = 0x11;
constexpr std::size_t kPayloadAlignment = 8;

template <class Number>
void setNumber(std::string& bytes, std::uint64_t offset, Number number) {
    bytes.replace(offset, sizeof number, reinterpret_cast<const char*>(&number), sizeof number);
}

std::set<std::string> namesAfter(std::string_view before, std::string_view code) {
    std::set<std::string> names;
    for (std::size_t at = code.find(before); at != std::string_view::npos; at = code.find(before, at)) {
        at += before.size();
        names.emplace(code.substr(at, code.find_first_of(std::string_view("( \n\0", 4), at) - at));
    }
    return names;
}

} // namespace

std::optional<std::string> FatbinEntry::unpacked() const {
    constexpr std::uint64_t kLargest = 1U << 30U;
    constexpr std::uint64_t kBestLz4Ratio = 255;
    const std::uint64_t packing = numberAt<std::uint64_t>(header, kFlagsAt) & kPackingFlags;
    if (packing == 0)
        return std::string(payload);
    if (packing != kLz4 && packing != kZstd)
        return std::nullopt;

    const std::string_view packed = slice(payload, 0, numberAt<std::uint32_t>(header, kPackedSizeAt));
    const auto size = numberAt<std::uint64_t>(header, kUnpackedSizeAt);
    const std::uint64_t most =
        packing == kLz4 ? kBestLz4Ratio * packed.size() : ZSTD_getFrameContentSize(packed.data(), packed.size());
    requireIntact(size <= std::min(most, kLargest) && packed.size() <= kLargest, "too large");
    std::string bytes(size, '\0');
    const auto written =
        packing == kLz4 ? static_cast<std::size_t>(LZ4_decompress_safe(
                              packed.data(), bytes.data(), static_cast<int>(packed.size()), static_cast<int>(size)))
                        : ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size());
    requireIntact(written == size, "cannot be unpacked");
    return bytes;
}

std::uint64_t FatbinEntry::size() const {
    const bool isPacked = (numberAt<std::uint64_t>(header, kFlagsAt) & kPackingFlags) != 0;
    return isPacked ? numberAt<std::uint64_t>(header, kUnpackedSizeAt) : payload.size();
}

std::uint64_t FatbinEntry::specialisation() const {
    return numberAt<std::uint64_t>(header, kFlagsAt) & (kForOneCard | kForOneFamily);
}

bool FatbinEntry::suits(unsigned card) const {
    if ((specialisation() & kForOneCard) != 0)
        return architecture == card;
    const bool isForOneFamily = kind == Kind::Cubin || specialisation() != 0;
    return architecture <= card && (!isForOneFamily || architecture / 10 == card / 10);
}

std::string FatbinEntry::aloneWith(std::string_view ptx) const {
    requireIntact(header.size() >= kUnpackedSizeAt + sizeof(std::uint64_t), "cut short");
    // At least one zero ends the text.
    const std::uint64_t padded = ptx::roundUp(ptx.size() + 1, kPayloadAlignment);
    std::string entry(header);
    setNumber(entry, kPayloadSizeAt, padded);
    setNumber(entry, kPackedSizeAt, std::uint32_t{0});
    setNumber(entry, kFlagsAt, numberAt<std::uint64_t>(header, kFlagsAt) & ~kPackingFlags);
    setNumber(entry, kUnpackedSizeAt, std::uint64_t{0});
    entry.append(ptx).resize(header.size() + padded);

    std::string image(kFatbinMagic);
    image.resize(kFatbinHeaderBytes);
    setNumber(image, kVersionAt, std::uint16_t{1});
    setNumber(image, kHeaderSizeAt, std::uint16_t{kFatbinHeaderBytes});
    setNumber(image, kEntriesSizeAt, std::uint64_t{entry.size()});
    return image + entry;
}

bool isFatbin(std::string_view image) {
    return image.starts_with(kFatbinMagic);
}

std::uint64_t fatbinSize(std::string_view header) {
    return numberAt<std::uint16_t>(header, kHeaderSizeAt) + numberAt<std::uint64_t>(header, kEntriesSizeAt);
}

std::vector<FatbinEntry> fatbinEntries(std::string_view image) {
    std::vector<FatbinEntry> entries;
    std::string_view rest =
        slice(image, numberAt<std::uint16_t>(image, kHeaderSizeAt), numberAt<std::uint64_t>(image, kEntriesSizeAt));
    while (!rest.empty()) {
        const std::string_view header = slice(rest, 0, numberAt<std::uint32_t>(rest, kEntryHeaderSizeAt));
        const FatbinEntry& entry = entries.emplace_back(
            FatbinEntry{.kind = static_cast<FatbinEntry::Kind>(numberAt<std::uint16_t>(header, 0)),
                        .architecture = numberAt<std::uint32_t>(header, kArchitectureAt),
                        .header = header,
                        .payload = slice(rest, header.size(), numberAt<std::uint64_t>(header, kPayloadSizeAt))});
        rest.remove_prefix(header.size() + entry.payload.size());
    }
    return entries;
}

std::set<std::string> kernelsIn(std::string_view image) {
    if (!isFatbin(image))
        return namesAfter(".text.", image);
    // Every build of one source has the same kernels, so the smallest will do.
    std::vector<FatbinEntry> entries = fatbinEntries(image);
    std::erase_if(entries, [](const FatbinEntry& entry) {
        return entry.kind != FatbinEntry::Kind::Ptx && entry.kind != FatbinEntry::Kind::Cubin;
    });
    if (entries.empty())
        return {};
    const FatbinEntry smallest = std::ranges::min(entries, {}, &FatbinEntry::size);
    return namesAfter(smallest.kind == FatbinEntry::Kind::Ptx ? ".entry " : ".text.", smallest.unpacked().value_or(""));
}

std::string fatbinOf(std::string_view ptx, std::string_view options) {
    // The fixed fields are followed by the options' offset and length, and then by their text.
    constexpr std::uint32_t kOptionsPlace = 64;
    constexpr std::uint32_t kOptions = kOptionsPlace + 2 * sizeof(std::uint32_t);
    const ptx::Module module(ptx);
    std::string header(ptx::roundUp(kOptions + options.size() + 1, kPayloadAlignment), '\0');
    setNumber(header, 0, FatbinEntry::Kind::Ptx);
    setNumber(header, kEntryVersionAt, std::uint16_t{0x101});
    setNumber(header, kEntryHeaderSizeAt, static_cast<std::uint32_t>(header.size()));
    setNumber(header, kOptionsPlaceAt, kOptionsPlace);
    setNumber(header, kPtxVersionAt, std::uint32_t{module.version / 100 << 16U | module.version % 100});
    setNumber(header, kArchitectureAt, std::uint32_t{module.architecture()});
    setNumber(header, kFlagsAt,
              kFor64BitLinux | (module.target.ends_with('a') ? kForOneCard : 0) |
                  (module.target.ends_with('f') ? kForOneFamily : 0));
    setNumber(header, kOptionsPlace, kOptions);
    setNumber(header, kOptionsPlace + sizeof(std::uint32_t), static_cast<std::uint32_t>(options.size()));
    header.replace(kOptions, options.size(), options);
    return FatbinEntry{.header = header, .payload = ""}.aloneWith(ptx);
}

} // namespace qs
