#include "core/analysis/verdict/steered_elsewhere.hpp"

namespace qs {
namespace {

Steering steeringOf(const Segment& segment) {
    return segment.plan.settings.steering.value_or(Steering{.chunk = Steering::kOff, .queued = Steering::kOff});
}

bool isSplit(const Segment& segment, std::uint32_t kernel) {
    return steeringOf(segment).chunk > Steering::kOff && segment.splitKernels.contains(kernel);
}

} // namespace

Nanos timeOnSlowerCard(const Segment& segment, std::uint32_t kernel, Nanos time) {
    const double slower = segment.plan.slower;
    if (!isSplit(segment, kernel))
        return scaled(time, slower);
    const Nanos chunk = steeringOf(segment).chunk.value();
    // A launch well past the chunk ran whole, because its data had turned it long. It would there too.
    if (time > 2 * chunk)
        return scaled(time, slower);
    // Only the time that a part takes to stop grows.
    const Nanos growth = scaled(segment.splitKernels.at(kernel), slower - 1);
    return std::min(scaled(time, slower), std::max(time, chunk) + growth);
}

std::optional<Nanos> mostQueuedOnSlowerCard(const Segment& segment) {
    const Figures& figures = segment.figures;
    const Nanos queued = steeringOf(segment).queued.value_or(Steering::kOff);
    if (queued == Steering::kOff || !segment.holdsAlwaysLasted || !figures.program || figures.program->graphKernels > 0)
        return std::nullopt;
    Nanos longestPart{};
    Nanos longestWhole{};
    for (const KernelFigures& kernel : figures.kernels) {
        Nanos& longest = isSplit(segment, kernel.kernel) ? longestPart : longestWhole;
        longest = std::max(longest, timeOnSlowerCard(segment, kernel.kernel, kernel.time.longest.value));
    }
    for (const CopyFigures& copies : figures.program->copies)
        if (copies.kind == OperationKind::Memset || copies.direction == Direction::OnDevice)
            longestWhole = std::max(longestWhole, scaled(copies.time.longest.value, segment.plan.slower));
    // Each stream may have two launches whose time is not known yet. What got past the bound here would there too.
    const Nanos unbounded = std::max(figures.backlog.value - queued - longestPart, 0ns);
    return queued + longestPart + scaled(longestWhole, 2.0 * static_cast<double>(figures.streams)) +
           scaled(unbounded, segment.plan.slower);
}

} // namespace qs
