#include "core/tap/steer/event_pool.hpp"

namespace qs::tap {

CUevent EventPool::record(Lock& lock, CUstream stream) {
    const OwnCalls own;
    CUevent event = nullptr;
    if (!spare_.empty()) {
        event = spare_.back();
        spare_.pop_back();
    }
    lock.unlock();
    const bool exists = event != nullptr || cuda().EventCreate(&event, flags_) == CUDA_SUCCESS;
    const bool recorded = exists && cuda().EventRecord(event, stream) == CUDA_SUCCESS;
    lock.lock();
    if (exists && !recorded)
        takeBack(event);
    return recorded ? event : nullptr;
}

void EventPool::takeBack(CUevent event) {
    if (event != nullptr)
        spare_.push_back(event);
}

std::optional<Nanos> timeBetween(CUevent start, CUevent end) {
    float millis = 0;
    if (start == nullptr || cuda().EventElapsedTime(&millis, start, end) != CUDA_SUCCESS)
        return std::nullopt;
    return fromSeconds(static_cast<double>(millis) / 1000);
}

} // namespace qs::tap
