#pragma once

// NVIDIA does not document a fatbin's entries. This is how nvcc 12 and 13 write them.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace qs {

/// One build of the code. It refers into the image.
struct FatbinEntry {
    enum class Kind : std::uint16_t { Ptx = 1, Cubin = 2 };

    Kind kind = Kind::Ptx;     ///< It may be neither.
    unsigned architecture = 0; ///< Such as 86.
    std::string_view header;
    std::string_view payload;

    /// Empty if it is packed in a way that is not known. Throws DamagedData.
    [[nodiscard]] std::optional<std::string> unpacked() const;
    /// Once it is unpacked.
    [[nodiscard]] std::uint64_t size() const;
    /// 0 for plain code, and otherwise whether it is for one card (sm_90a) or one family (sm_100f).
    [[nodiscard]] std::uint64_t specialisation() const;
    /// Whether a card of this architecture, such as 86, can run it.
    [[nodiscard]] bool suits(unsigned card) const;
    [[nodiscard]] bool isToBeLinked() const { return header.find("--compile-only") != std::string_view::npos; }
    /// A fatbin of this entry alone, with other PTX. It keeps the entry's options for the assembler.
    [[nodiscard]] std::string aloneWith(std::string_view ptx) const;
};

inline constexpr std::string_view kFatbinMagic = "\x50\xED\x55\xBA";
inline constexpr std::size_t kFatbinHeaderBytes = 16;

/// From its header alone.
std::uint64_t fatbinSize(std::string_view header);

bool isFatbin(std::string_view image);

/// Throws DamagedData.
std::vector<FatbinEntry> fatbinEntries(std::string_view image);

/// The names of a fatbin's or a cubin's kernels, and perhaps of other functions. Throws DamagedData.
std::set<std::string> kernelsIn(std::string_view image);

/// A fatbin of this PTX alone, which the driver assembles with these options. Throws DamagedData.
std::string fatbinOf(std::string_view ptx, std::string_view options);

} // namespace qs
