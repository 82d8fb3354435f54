#include "core/tap/steer/contexts.hpp"

#include <atomic>
#include <list>

namespace qs::tap {
namespace {

struct Context {
    std::uint32_t number = 0;
    CUcontext handle = nullptr;
    std::optional<CUdevice> primaryOf;
    InFlight flight;
};

struct Contexts {
    std::mutex mutex;
    std::list<Context> living;
    std::list<Context> destroyed;
};

Contexts& contexts() {
    static auto* all = new Contexts;
    return *all;
}

/// Most programs have one context, and each of their launches finds it here without a lock.
std::atomic<Context*> latest = nullptr;

bool hasPrimaryContext(CUdevice device) {
    unsigned flags = 0;
    int active = 0;
    return cuda().DevicePrimaryCtxGetState(device, &flags, &active) == CUDA_SUCCESS && active != 0;
}

/// The card whose primary context the current one is, if any.
std::optional<CUdevice> deviceIfPrimary(CUcontext context) {
    CUdevice device = 0;
    CUcontext primary = nullptr;
    if (cuda().CtxGetDevice(&device) != CUDA_SUCCESS || !hasPrimaryContext(device) ||
        cuda().DevicePrimaryCtxRetain(&primary, device) != CUDA_SUCCESS)
        return std::nullopt;
    cuda().DevicePrimaryCtxRelease(device);
    return primary == context ? std::optional(device) : std::nullopt;
}

InFlight& findOrAdd(std::uint32_t number) {
    const std::scoped_lock lock(contexts().mutex);
    std::list<Context>& living = contexts().living;
    auto known = std::ranges::find(living, number, &Context::number);
    if (known == living.end()) {
        const OwnCalls own;
        known = living.emplace(known);
        known->number = number;
        cuda().CtxGetCurrent(&known->handle);
        known->primaryOf = deviceIfPrimary(known->handle);
    }
    latest = &*known;
    return known->flight;
}

void forgetIf(const std::function<bool(const Context&)>& isGone) {
    Contexts& all = contexts();
    const std::scoped_lock listing(all.mutex);
    latest = nullptr;
    for (auto next = all.living.begin(); next != all.living.end();) {
        const auto context = next++;
        if (!isGone(*context))
            continue;
        const Lock lock = context->flight.lock();
        context->flight.abandon();
        all.destroyed.splice(all.destroyed.end(), all.living, context);
    }
}

} // namespace

InFlight& flightOf(const TapEnter& call) {
    Context* context = latest;
    return context != nullptr && context->number == call.context ? context->flight : findOrAdd(call.context);
}

void withEachFlight(const std::function<void(InFlight&)>& use) {
    const std::scoped_lock listing(contexts().mutex);
    for (Context& context : contexts().living) {
        const Lock lock = context.flight.lock();
        use(context.flight);
    }
}

void forgetContext(CUcontext context) {
    forgetIf([&](const Context& it) { return it.handle == context; });
}

void forgetPrimaryContext(CUdevice device) {
    forgetIf([&](const Context& it) { return it.primaryOf == device; });
}

void forgetUnlessActive(CUdevice device) {
    if (const OwnCalls own; !hasPrimaryContext(device))
        forgetPrimaryContext(device);
}

} // namespace qs::tap
