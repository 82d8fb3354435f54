#include "core/gpu/ptx/twins.hpp"

#include "core/ptx/syntax/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace qs {
namespace {

using Kind = SplitObstacle::Kind;

/// Its instructions and registers have been read for what they know of the grid.
constexpr unsigned kNewestKnownVersion = 90;
/// What every card and driver takes.
constexpr std::size_t kMostParameterBytes = 4096;
/// In all that is added.
constexpr std::string_view kMark = kTwinSuffix.substr(1);

constexpr std::string_view kPrologue = R"(
.reg .u32 %queuescope_part_ctaid_x, %queuescope_part_ctaid_y, %queuescope_part_ctaid_z;
.reg .u32 %queuescope_part_nctaid_x, %queuescope_part_nctaid_y, %queuescope_part_nctaid_z;
{
.reg .u32 block, step;
.reg .u64 wide, count;
ld.param.u32 %queuescope_part_nctaid_x, [queuescope_part+8];
ld.param.u32 %queuescope_part_nctaid_y, [queuescope_part+12];
ld.param.u32 %queuescope_part_nctaid_z, [queuescope_part+16];
mov.u32 block, %ctaid.x;
ld.param.u32 step, [queuescope_part+0];
add.u32 block, block, step;
ld.param.u32 step, [queuescope_part+4];
mul.wide.u32 wide, block, step;
mul.lo.u32 step, %queuescope_part_nctaid_x, %queuescope_part_nctaid_y;
mul.wide.u32 count, step, %queuescope_part_nctaid_z;
rem.u64 wide, wide, count;
cvt.u32.u64 block, wide;
rem.u32 %queuescope_part_ctaid_x, block, %queuescope_part_nctaid_x;
div.u32 block, block, %queuescope_part_nctaid_x;
rem.u32 %queuescope_part_ctaid_y, block, %queuescope_part_nctaid_y;
div.u32 %queuescope_part_ctaid_z, block, %queuescope_part_nctaid_y;
})";

/// 0 unless it is all a small decimal number.
std::size_t numberIn(std::string_view text) {
    std::uint16_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return end == text.data() + text.size() && !text.starts_with('0') ? number : 0;
}

std::size_t roundedUp(std::size_t offset, std::size_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

/// Where `.param .align 8 .b8 name[24]` or `.param .u64 .ptr .align 1 name` lies, if it follows this offset.
std::optional<ParameterPlace> placeOfParameter(PtxTokens tokens, std::size_t offset) {
    constexpr std::size_t kBitsInByte = 8;
    std::size_t size = 0;
    std::size_t alignment = 1;
    std::size_t count = 1;
    for (std::size_t at = 1; at < tokens.size(); ++at) {
        // An alignment after the type is that of what a pointer points at.
        if (tokens[at - 1] == ".align" && size == 0)
            alignment = numberIn(tokens[at]);
        else if (tokens[at - 1] == "[")
            count = numberIn(tokens[at]);
        else if (size == 0 && tokens[at].starts_with('.') && tokens[at].size() > 2)
            size = numberIn(tokens[at].substr(2)) / kBitsInByte;
    }
    // Beyond 16, the place differs from card to card.
    if (size == 0 || alignment == 0 || alignment > 16 || count == 0)
        return std::nullopt;
    return ParameterPlace{roundedUp(offset, std::max(alignment, size)), size * count};
}

std::optional<SplitObstacle> placePart(PtxTokens parameters, TwinnedKernel& kernel) {
    std::size_t offset = 0;
    while (!parameters.empty()) {
        const PtxTokens one(parameters.begin(), std::ranges::find(parameters, ","));
        const std::optional<ParameterPlace> place = placeOfParameter(one, offset);
        if (!place)
            return SplitObstacle{Kind::NotUnderstood, std::string(textOf(one))};
        kernel.parameters.push_back(*place);
        offset = place->offset + place->size;
        parameters = parameters.subspan(std::min(one.size() + 1, parameters.size()));
    }
    kernel.partOffset = roundedUp(offset, alignof(TwinPart));
    if (kernel.partOffset + sizeof(TwinPart) > kMostParameterBytes)
        return SplitObstacle{Kind::ManyParameters, ""};
    return std::nullopt;
}

std::optional<SplitObstacle> obstacleToAll(const PtxModule& module, std::string_view ptx) {
    if (module.version > kNewestKnownVersion)
        return SplitObstacle{Kind::NotUnderstood, ".version"};
    if (module.hasAliases)
        return SplitObstacle{Kind::NotUnderstood, ".alias"};
    if (ptx.find(kMark) != std::string_view::npos)
        return SplitObstacle{Kind::NotUnderstood, std::string(kMark)};
    return std::nullopt;
}

std::string twinOf(const PtxFunction& kernel, std::string_view name) {
    std::string twin = fmt::format("\n.visible .entry {}({}{}.param .align {} .b8 {}[{}])\n{}\n{{{}", name,
                                   textOf(kernel.parameters), kernel.parameters.empty() ? "" : ",\n", alignof(TwinPart),
                                   kMark, sizeof(TwinPart), textOf(kernel.directives), kPrologue);
    const char* copied = kernel.body.front().data() + 1;
    for (const std::string_view token : kernel.body) {
        if (!isGridRegister(token))
            continue;
        twin.append(copied, token.data());
        twin += fmt::format("%{}_{}_{}", kMark, token.substr(1, token.size() - 3), token.back());
        copied = token.data() + token.size();
    }
    return twin.append(copied, kernel.body.back().data() + 1).append("\n");
}

} // namespace

TwinnedModule withTwins(std::string_view ptx) {
    ptx = ptx.substr(0, ptx.find('\0'));
    const PtxModule module(ptx);
    const BlockUses uses(module);
    const std::optional<SplitObstacle> toAll = obstacleToAll(module, ptx);
    TwinnedModule twinned{std::string(ptx), {}};
    for (const PtxFunction& function : module.functions) {
        if (!function.isKernel || function.body.empty())
            continue;
        TwinnedKernel& kernel =
            twinned.kernels.emplace_back(TwinnedKernel{std::string(function.name), uses.of(function)});
        std::optional<SplitObstacle>& obstacle = kernel.use.obstacle;
        obstacle = toAll ? toAll : obstacle;
        if (!obstacle)
            obstacle = placePart(function.parameters, kernel);
        kernel.use.mayWait |= obstacle.has_value();
        if (obstacle)
            continue;
        kernel.twin = kernel.name + std::string(kTwinSuffix);
        twinned.ptx += twinOf(function, kernel.twin);
    }
    return twinned;
}

} // namespace qs
