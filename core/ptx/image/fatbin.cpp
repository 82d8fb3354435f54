#include "core/ptx/image/fatbin.hpp"

#include "core/ptx/image/image_bytes.hpp"

#include <lz4.h>
#include <zstd.h>

namespace qs {
namespace {

// Offsets in the image's header.
constexpr std::uint64_t kVersionAt = 4;
constexpr std::uint64_t kHeaderSizeAt = 6;
constexpr std::uint64_t kEntriesSizeAt = 8;
// And in an entry's.
constexpr std::uint64_t kEntryHeaderSizeAt = 4;
constexpr std::uint64_t kPayloadSizeAt = 8;
constexpr std::uint64_t kPackedSizeAt = 16;
constexpr std::uint64_t kArchitectureAt = 28;
constexpr std::uint64_t kFlagsAt = 40;
constexpr std::uint64_t kUnpackedSizeAt = 56;

constexpr std::uint64_t kPackingFlags = 0xf000;
constexpr std::uint64_t kLz4 = 0x2000;
constexpr std::uint64_t kZstd = 0x8000;
constexpr std::uint64_t kSpecialFlags = 0x300000;

template <class Number>
void setNumber(std::string& bytes, std::uint64_t offset, Number number) {
    bytes.replace(offset, sizeof number, reinterpret_cast<const char*>(&number), sizeof number);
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
    return numberAt<std::uint64_t>(header, kFlagsAt) & kSpecialFlags;
}

std::string FatbinEntry::aloneWith(std::string_view ptx) const {
    constexpr std::size_t kAlignment = 8;
    requireIntact(header.size() >= kUnpackedSizeAt + sizeof(std::uint64_t), "cut short");
    // At least one zero ends the text.
    const std::uint64_t padded = (ptx.size() / kAlignment + 1) * kAlignment;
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

} // namespace qs
