#pragma once

// What the stand-in runtime and the driver under it share.

#include "tests/stand_in/timetable.hpp"

#include "core/tap/cupti_header.hpp"

#include <atomic>
#include <set>

struct CUevent_st {
    bool sleeps = false;
    bool isTimed = true;
    std::mutex mutex{};
    qs::test::ModelOperations recorded{};

    qs::test::ModelOperations position() {
        const std::scoped_lock lock(mutex);
        return recorded;
    }
};

namespace qs::stand_in {

struct Context {
    Timetable gpu;
    std::atomic<std::uint32_t> correlation = 0;
    std::atomic<unsigned> flags = CU_CTX_SCHED_AUTO;
    std::atomic<int> captures = 0;
    std::atomic<bool> captureSpoilt = false;
    std::atomic<std::size_t> freeBytes = std::size_t{1} << 30U;
    std::mutex pinning;
    std::set<const void*> pinned;

    bool isPinned(const void* address) {
        const std::scoped_lock lock(pinning);
        return pinned.contains(address);
    }

    [[nodiscard]] bool sleeps() const { return flags == CU_CTX_SCHED_BLOCKING_SYNC; }
};

/// The first use loads the tap.
Context& context();
inline Timetable& gpu() {
    return context().gpu;
}

inline Stream& streamOf(CUstream handle) {
    if (handle == CU_STREAM_PER_THREAD) {
        static thread_local Stream& own = gpu().addStream(true);
        return own;
    }
    return handle == nullptr || handle == CU_STREAM_LEGACY ? gpu().legacy() : *reinterpret_cast<Stream*>(handle);
}

/// Calls that a callback makes share that of the call which it is for.
inline thread_local std::uint32_t openCorrelation = 0;

/// `body` takes the call's correlation id, and may return a CUresult. The tracer can change the parameters first.
template <class Parameters, class Body>
CUresult traced(const char* name, Parameters&& parameters, Body body, const char* symbol = nullptr) {
    const std::uint32_t outer = openCorrelation;
    openCorrelation = outer != 0 ? outer : ++context().correlation;
    Call call{name, &parameters, sizeof parameters, symbol, openCorrelation};
    if (tracer().call != nullptr)
        tracer().call(call, true);
    if constexpr (std::is_same_v<decltype(body(0U)), CUresult>)
        call.result = body(call.correlation);
    else
        body(call.correlation);
    call.result = gpu().wasReset() ? CUDA_ERROR_LAUNCH_TIMEOUT : call.result;
    if (tracer().call != nullptr)
        tracer().call(call, false);
    openCorrelation = outer;
    return call.result;
}

// The driver's calls that both the runtime and steering make.

CUresult streamCreate(CUstream* stream, unsigned flags);
CUresult streamDestroy(CUstream stream);
CUresult streamQuery(CUstream stream);
CUresult streamSynchronize(CUstream stream);
CUresult streamWaitEvent(CUstream stream, CUevent event, unsigned flags);
CUresult eventCreate(CUevent* event, unsigned flags);
CUresult eventRecord(CUevent event, CUstream stream);
CUresult eventQuery(CUevent event);
CUresult hostAlloc(void** memory, std::size_t bytes, unsigned flags);

} // namespace qs::stand_in
