#include "core/model/timeline/event_block.hpp"

#include <algorithm>

namespace qs {

std::uint32_t EventBlock::add(const HostCall& call, std::span<const std::uint64_t> after) {
    const auto index = static_cast<std::uint32_t>(calls_.size());
    calls_.push_back(call);
    for (const std::uint64_t operation : after)
        links_.push_back({operation, index});
    noteCovered(index);
    return index;
}

std::span<const Link> EventBlock::linksOf(std::uint32_t call) const {
    const auto [first, last] = std::ranges::equal_range(links_, call, {}, &Link::call);
    return {first, last};
}

void EventBlock::add(const GpuOperation& operation) {
    operations_.push_back(operation);
    waits_.emplace_back();
}

void EventBlock::noteCovered(std::uint32_t call) {
    const HostCall& wait = calls_[call];
    if (!wait.lastCovered || (wait.kind != CallKind::Wait && wait.kind != CallKind::GuardWait))
        return;
    if (const auto covered = indexOf(*wait.lastCovered))
        (wait.kind == CallKind::GuardWait ? waits_[*covered].guards : waits_[*covered].own) = call;
}

std::optional<std::size_t> EventBlock::indexOf(std::uint64_t operation) const {
    if (operations_.empty())
        return std::nullopt;
    // Ids have gaps only where records were lost.
    const std::uint64_t guess = operation - operations_.front().id;
    if (guess < operations_.size() && operations_[guess].id == operation)
        return guess;
    const auto found =
        std::lower_bound(operations_.begin(), operations_.end(), operation,
                         [](const GpuOperation& candidate, std::uint64_t id) { return candidate.id < id; });
    if (found == operations_.end() || found->id != operation)
        return std::nullopt;
    return found - operations_.begin();
}

Launch EventBlock::launch(std::size_t index) const {
    const GpuOperation& kernel = operations_[index];
    const auto spanOf = [&](std::uint32_t call) {
        return call == kNone ? std::nullopt : std::optional(calls_[call].span);
    };
    // A call's time goes to its first kernel, which may come after a copy or a memset.
    std::size_t others = 0;
    while (others < kernel.node && others < index && operations_[index - others - 1].kind != OperationKind::Kernel)
        ++others;
    return {.id = kernel.id,
            .items = kernel.size,
            .call = callOf(kernel),
            .deviceStart = kernel.start,
            .deviceEnd = kernel.end,
            .wait = spanOf(waits_[index].own),
            .guardWait = spanOf(waits_[index].guards),
            .site = siteOf(kernel),
            .shape = kernel.shape,
            .kernel = kernel.name,
            .stream = kernel.stream,
            .status = kernel.status,
            .awaited = kernel.awaited,
            .sharesCall = kernel.node > others || kernel.call == kNone,
            .inGraph = kernel.graph != kNone};
}

} // namespace qs
