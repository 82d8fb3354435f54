#pragma once

#include "core/ptx/image/fatbin.hpp"

namespace qs {

/// What nvcc's host code registers with CUDA's runtime.
struct FatbinWrapper {
    static constexpr std::string_view kMagic = "\xB1\x43\x62\x46";

    std::uint32_t magic = 0;
    std::uint32_t version = 0;
    const void* fatbin = nullptr;

    /// The other kind was linked from several files.
    [[nodiscard]] bool isOfOneFile() const { return version == 1; }
};

/// The fatbin or PTX text that a program hands to the driver. Empty for a cubin, and for code linked from several
/// files.
std::string_view imageAt(const void* address);
/// The same for a cubin, and empty for anything else.
std::string_view cubinAt(const void* address);

/// The PTX that came with a module. It keeps its own copy, still packed, since the program may free the image.
class ShippedPtx {
public:
    /// A damaged image has none.
    explicit ShippedPtx(std::string_view image);

    [[nodiscard]] bool empty() const { return entries_.empty() && text_.empty(); }

    struct Source {
        std::string text;
        std::optional<FatbinEntry> entry; ///< It has the assembler's options, and refers into the ShippedPtx.
    };

    /// The PTX that the running code was built from, if it is here. The driver gives both numbers, such as 86: the
    /// card's, and the kernel's virtual architecture. Throws DamagedData.
    [[nodiscard]] std::optional<Source> sourceOf(unsigned card, unsigned virtualArchitecture) const;

private:
    struct Entry {
        FatbinEntry::Kind kind;
        unsigned architecture;
        std::string header;
        std::string payload; ///< Left out of a cubin.

        [[nodiscard]] FatbinEntry view() const { return {kind, architecture, header, payload}; }
    };

    std::vector<Entry> entries_;
    std::string text_;
};

} // namespace qs
