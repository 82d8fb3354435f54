#include "core/analysis/findings/site_words.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"

#include <fmt/format.h>

#include <span>

namespace qs {
namespace {

std::string runtimeNameOf(std::string_view call) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kRenamed{{
        {"cuCtxSynchronize", "cudaDeviceSynchronize"},
        {"cuMemFree", "cudaFree"},
        {"cuMemFreeHost", "cudaFreeHost"},
        {"cuMemAlloc", "cudaMalloc"},
        {"cuMemHostAlloc", "cudaHostAlloc"},
        {"cuMemHostUnregister", "cudaHostUnregister"},
    }};
    for (const auto& [driver, runtime] : kRenamed)
        if (call == driver)
            return std::string(runtime);
    for (const std::string_view family : {"cuMemcpy", "cuMemset"})
        if (call.starts_with(family))
            return fmt::format("cuda{}{}", family.substr(2), call.ends_with("Async") ? "Async" : "");
    for (const std::string_view family : {"cuEvent", "cuStream", "cuGraphLaunch", "cuLaunchHostFunc"})
        if (call.starts_with(family))
            return fmt::format("cuda{}", call.substr(2));
    return "";
}

/// In a file without symbols the first frames may be those of a CUDA runtime that is linked into it.
std::string stackWords(const Run& run, const CallStack& stack) {
    constexpr std::size_t kMostNameless = 6;
    std::string words = frameWords(run, stack.front());
    for (std::size_t outer = 1; stack[outer - 1].function == kNone && outer < std::min(stack.size(), kMostNameless);
         ++outer)
        words += ", from " + frameWords(run, stack[outer]);
    return words;
}

} // namespace

std::string frameWords(const Run& run, const StackFrame& frame) {
    const std::string_view name = run.name(frame.function);
    // That is all the name that a lambda has.
    const std::string_view function = name == "operator" ? "" : name;
    if (frame.file != kNone)
        return fmt::format("{}:{}{}{}", run.name(frame.file), frame.line, function.empty() ? "" : " in ", function);
    const std::string place = fmt::format("{}+{:#x}", run.name(frame.module), frame.offset);
    return function.empty() ? place : fmt::format("{} ({})", function, place);
}

const StackFrame* callSiteOf(const Run& run, std::uint32_t stack) {
    const std::vector<CallStack>& stacks = run.tables.stacks;
    return stack < stacks.size() && !stacks[stack].empty() ? stacks[stack].data() : nullptr;
}

std::string callWords(std::string_view driverCall) {
    const std::string runtime = runtimeNameOf(driverCall);
    return runtime.empty() ? std::string(driverCall) : fmt::format("{} ({})", runtime, driverCall);
}

std::string siteWords(const Run& run, const Segment& segment, const Site& site) {
    std::vector<std::string> parts;
    if (callSiteOf(run, site.stack) != nullptr)
        parts.push_back(stackWords(run, run.tables.stacks[site.stack]) + (site.borrowedStack ? " (as last seen)" : ""));
    if (site.call != kNone)
        parts.push_back(callWords(run.name(site.call)));
    if (site.kernel != kNone && !segment.plan.coverage.settings)
        parts.push_back("kernel " + kernelLabel(run, segment, site.kernel));
    if (site.thread != kNone && run.tables.threads.size() > 1)
        parts.push_back(fmt::format("thread {}", site.thread));
    if (site.range != kNone)
        parts.push_back(fmt::format("range \"{}\"", run.name(site.range)));
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string shapeWords(const LaunchShape& shape, std::uint64_t blocks) {
    const auto words = [](const LaunchShape::Extent& extent, const char* unit) {
        if (extent[1] == 1 && extent[2] == 1)
            return formatCount(extent[0]) + " " + unit + (extent[0] == 1 ? "" : "s");
        return fmt::format("{} {}s", fmt::join(std::span(extent).first(extent[2] == 1 ? 2 : 3), "x"), unit);
    };
    const std::string grid =
        shape.blocks() > 0 ? words(shape.grid(), "block") : formatCount(blocks) + (blocks == 1 ? " block" : " blocks");
    return shape.threadsInBlock() > 0 ? grid + " of " + words(shape.block(), "thread") : grid;
}

std::string copyWords(const CopyFigures& copies) {
    const std::string count = formatCount(copies.time.count);
    const bool one = copies.time.count == 1;
    if (copies.kind == OperationKind::Memset)
        return count + (one ? " memset" : " memsets");
    std::string words = fmt::format("{} {} {}", count, nameOf(copies.direction), one ? "copy" : "copies");
    if (copies.direction == Direction::ToDevice || copies.direction == Direction::ToHost)
        words += copies.pageable ? " with pageable memory" : " with pinned memory";
    return words;
}

std::string formatBytes(double bytes) {
    const std::string rounded = formatRate(bytes);
    return rounded + (rounded.find(' ') == std::string::npos ? " B" : "B");
}

} // namespace qs
