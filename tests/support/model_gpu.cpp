#include "tests/support/model_gpu.hpp"

#include <algorithm>

namespace qs::test {

bool haveEnded(const ModelOperations& operations) {
    return std::ranges::all_of(operations, [](const auto& operation) { return operation->hasEnded; });
}

bool ModelGpu::areOrdered(const Stream& first, const Stream& second) {
    return &first == &second || (first.context == second.context && first.isBlocking && second.isBlocking &&
                                 (first.isLegacy || second.isLegacy));
}

ModelOperations ModelGpu::inFrontOf(const Stream& stream) const {
    ModelOperations found;
    for (const Stream& other : streams_)
        if (other.last && areOrdered(stream, other))
            found.push_back(other.last);
    return found;
}

ModelOperations ModelGpu::allWork(std::optional<int> context) const {
    ModelOperations found;
    for (const Stream& stream : streams_)
        if (stream.last && stream.context == context.value_or(stream.context))
            found.push_back(stream.last);
    return found;
}

std::shared_ptr<const ModelOperation> ModelGpu::queue(Stream& stream, ModelOperation operation, Nanos now) {
    std::ranges::copy(inFrontOf(stream), std::back_inserter(operation.after));
    operation.queuedAt = now;
    stream.queue->slotsTaken += operation.takesSlot ? 1 : 0;
    return stream.last = stream.queue->waiting.emplace_back(std::make_shared<ModelOperation>(std::move(operation)));
}

Nanos ModelGpu::startOfNext(const HardwareQueue& queue) const {
    // As measured on an H200.
    constexpr Nanos kStartDelay = 3us;
    constexpr Nanos kGap = 1us;
    if (queue.waiting.empty() || queue.isBlocked)
        return Nanos::max();
    const ModelOperation& next = *queue.waiting.front();
    if (!haveEnded(next.after) || (next.fillsGpu && isFull_))
        return Nanos::max();
    Nanos start =
        std::max({next.queuedAt + (next.start ? kStartDelay : 0ns), queue.freeAt, next.fillsGpu ? fullUntil_ : 0ns});
    for (const auto& earlier : next.after)
        start = std::max(start, earlier->ran.end);
    return start + (next.start ? kGap : 0ns);
}

Nanos ModelGpu::nextChange() const {
    Nanos next = Nanos::max();
    for (const Running& running : running_)
        next = std::min(next, running.operation->ran.end);
    for (const HardwareQueue& queue : queues_)
        next = std::min(next, startOfNext(queue));
    return next;
}

void ModelGpu::startNext(HardwareQueue& queue, Nanos time) {
    ModelOperation& operation = *running_.emplace_back(Running{queue.waiting.front(), &queue}).operation;
    queue.waiting.pop_front();
    queue.freeAt = time;
    queue.isBlocked = operation.blocksQueue;
    isFull_ |= operation.fillsGpu;
    operation.after.clear();
    operation.ran = {time, time + (operation.start ? operation.start() : 0ns)};
}

void ModelGpu::end(std::list<Running>::iterator running) {
    const auto [operation, queue] = *running;
    running_.erase(running);
    operation->hasEnded = true;
    queue->slotsTaken -= operation->takesSlot ? 1 : 0;
    if (operation->blocksQueue) {
        queue->isBlocked = false;
        queue->freeAt = operation->ran.end;
    }
    if (operation->fillsGpu) {
        isFull_ = false;
        fullUntil_ = operation->ran.end;
    }
    if (operation->end)
        operation->end(operation->ran);
}

void ModelGpu::advanceTo(Nanos now) {
    while (true) {
        for (const Running& running : running_)
            if (ModelOperation& operation = *running.operation; operation.isReleased && operation.isReleased())
                operation.ran.end = std::min(operation.ran.end, std::max(now, operation.ran.begin));
        const Nanos next = nextChange();
        if (next > now)
            return;
        const auto ending = std::ranges::find(running_, next, [](const Running& it) { return it.operation->ran.end; });
        if (ending != running_.end())
            end(ending);
        else
            startNext(*std::ranges::find(queues_, next, [&](const auto& queue) { return startOfNext(queue); }), next);
    }
}

} // namespace qs::test
