#include "core/sync/waiter.hpp"

namespace qs {

void Waiter::addEvents(Fence& fence) const {
    while (fence.events.size() < setup_.streams.size())
        fence.events.push_back(makeEvent(setup_.driver, eventFlags_ | CU_EVENT_DISABLE_TIMING));
}

void Waiter::prepare(Fence& fence) {
    if (setup_.worksAhead)
        addEvents(fence);
}

void Waiter::mark(Fence& fence) {
    if (fence.events.empty())
        return;
    forEachStream(fence, [&](std::size_t stream) {
        setup_.driver.check(setup_.driver.EventRecord(fence.events[stream].get(), setup_.streams[stream]),
                            "recording an event");
    });
}

void Waiter::wait(Fence& fence, Nanos /*expectedEnd*/) {
    const Driver& driver = setup_.driver;
    forEachStream(fence, [&](std::size_t stream) {
        driver.check(fence.events.empty() ? driver.StreamSynchronize(setup_.streams[stream])
                                          : driver.EventSynchronize(fence.events[stream].get()),
                     "waiting for the GPU");
    });
}

bool Waiter::passed(const Fence& fence) const {
    const Driver& driver = setup_.driver;
    bool all = true;
    // Every stream is asked, because on Windows the query is also what sends its batch.
    forEachStream(fence, [&](std::size_t stream) {
        all &= driver.ready(fence.events.empty() ? driver.StreamQuery(setup_.streams[stream])
                                                 : driver.EventQuery(fence.events[stream].get()));
    });
    return all;
}

} // namespace qs
