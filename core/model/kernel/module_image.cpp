#include "core/model/kernel/module_image.hpp"

#include "core/base/error.hpp"
#include "core/base/quantity.hpp"
#include "core/model/kernel/symbol_names.hpp"
#include "core/ptx/image/fatbin.hpp"
#include "core/ptx/image/image_bytes.hpp"
#include "core/ptx/syntax/lexer.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>
#include <utility>

namespace qs {
namespace {

struct Contents {
    std::set<std::string> kernels;
    bool allListed = true;
};

/// Throws DamagedData, as do all the readers here, where the image ends too soon.
void listPtx(std::string_view text, Contents& contents) {
    int openBrackets = 0;
    bool awaitsBody = false;
    bool fromCompiler = false;
    bool nameIsNext = false;
    for (const std::string_view token : ptx::tokensOf(text)) {
        if (std::exchange(nameIsNext, token == ".entry"))
            contents.kernels.emplace(token);
        fromCompiler |= token == ".version";
        openBrackets += token == "{" || token == "(" ? 1 : 0;
        openBrackets -= token == "}" || token == ")" ? 1 : 0;
        awaitsBody = nameIsNext || (awaitsBody && token != "{" && token != ";");
    }
    requireIntact(!fromCompiler || (openBrackets <= 0 && !awaitsBody), "cut short");
}

/// A 64-bit ELF file. Of its functions, only kernels have a section for their parameters.
void listCubin(std::string_view image, Contents& contents) {
    constexpr std::uint16_t kCudaMachine = 190;
    constexpr std::uint32_t kProgramBits = 1;
    constexpr std::string_view kParameters = ".nv.constant0.";
    if (numberAt<std::uint16_t>(image, 18) != kCudaMachine)
        return;
    const auto table = [&](std::uint64_t offsetAt, std::uint64_t shapeAt) {
        const std::uint64_t entrySize = numberAt<std::uint16_t>(image, shapeAt);
        return slice(image, numberAt<std::uint64_t>(image, offsetAt),
                     entrySize * numberAt<std::uint16_t>(image, shapeAt + 2));
    };
    const auto bytesOf = [&](std::string_view header) {
        return slice(image, numberAt<std::uint64_t>(header, 24), numberAt<std::uint64_t>(header, 32));
    };
    constexpr std::uint64_t kHeaderSize = 64;
    table(32, 54); // The program headers come last in the file.
    const std::string_view sections = table(40, 58);
    const std::string_view names =
        bytesOf(slice(sections, kHeaderSize * numberAt<std::uint16_t>(image, 62), kHeaderSize));
    for (std::uint64_t at = 0; at < sections.size(); at += kHeaderSize) {
        const std::string_view header = slice(sections, at, kHeaderSize);
        if (numberAt<std::uint32_t>(header, 4) == kProgramBits)
            bytesOf(header);
        std::string_view name = names.substr(std::min<std::size_t>(numberAt<std::uint32_t>(header, 0), names.size()));
        name = name.substr(0, name.find('\0'));
        if (name.starts_with(kParameters))
            contents.kernels.emplace(name.substr(kParameters.size()));
    }
}

void listFatbin(std::string_view image, Contents& contents) {
    for (const FatbinEntry& entry : fatbinEntries(image)) {
        const bool isCode = entry.kind == FatbinEntry::Kind::Ptx || entry.kind == FatbinEntry::Kind::Cubin;
        const std::optional<std::string> code = isCode ? entry.unpacked() : std::nullopt;
        if (code && code->starts_with("\177ELF"))
            listCubin(*code, contents);
        else if (code && entry.kind == FatbinEntry::Kind::Ptx)
            listPtx(*code, contents);
        else
            contents.allListed = false;
    }
}

} // namespace

std::string readModuleFile(const KernelDescription& description) {
    constexpr std::uintmax_t kLargestModule = 1U << 30U;
    std::ostringstream contents;
    if (std::filesystem::file_size(description.file) > kLargestModule ||
        !(contents << std::ifstream(description.file, std::ios::binary).rdbuf()))
        throw Error(printable(description.file.filename().string()) + " is empty, unreadable or larger than 1 GiB.");
    std::string image = std::move(contents).str();
    return image.starts_with("\xEF\xBB\xBF") ? image.substr(3) : image;
}

void checkModuleImage(std::string_view image, const KernelDescription& description) {
    const std::string name = printable(description.file.filename().string());
    Contents contents;
    try {
        if (isFatbin(image))
            listFatbin(image, contents);
        else if (image.starts_with("\177ELF"))
            listCubin(image, contents);
        else
            listPtx(image, contents);
    } catch (const DamagedData&) {
        throw Error(name + " is cut short or damaged. Build or copy it again.");
    }
    if (!contents.allListed || contents.kernels.contains(description.entry))
        return;
    if (contents.kernels.empty())
        throw Error(name +
                    " holds no kernel that a driver can read. Use the file as nvcc -ptx, -cubin or -fatbin writes it.");
    symbolFor(description.entry, {contents.kernels.begin(), contents.kernels.end()});
}

} // namespace qs
