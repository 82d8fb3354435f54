#pragma once

// How the stand-in runtime tells the stand-in CUPTI what it does. The stand-in driver holds the meeting place.

#include "core/base/platform/system_library.hpp"
#include "core/model/timeline/events.hpp"

#include <cuda.h>

#include <atomic>
#include <cstdlib>
#include <memory>

namespace qs::stand_in {

struct Call {
    const char* name = nullptr; ///< The driver's.
    const void* parameters = nullptr;
    std::size_t parameterBytes = 0;
    const char* symbol = nullptr;
    std::uint32_t correlation = 0;
    CUresult result = CUDA_SUCCESS;
};

struct Times {
    Span span{};
    std::atomic<bool> isKnown = false;
};

struct Work {
    OperationKind kind = OperationKind::Kernel;
    Nanos time{};
    std::uint64_t size = 1; ///< Blocks or bytes.
    const char* symbol = nullptr;
    Direction direction = Direction::Unknown;
    bool pageable = false;
    // Set when it is queued.
    std::shared_ptr<Times> ran{};
    std::uint32_t correlation = 0;
    std::uint32_t stream = 0;
    std::uint32_t graph = 0;
};

struct Tracer {
    void (*call)(Call& call, bool entering) = nullptr;
    void (*queued)(const Work& work) = nullptr;
    void (*catchUp)() = nullptr; ///< Makes the times of all work that has ended known.
    /// In a program that runs on the stand-in runtime, the driver is the runtime's and not the simulator.
    void* (*findEntryPoint)(const char* symbol) = nullptr;
};

/// What a stream's handle points at begins with this.
struct StreamState {
    std::atomic<bool> capturing = false;
};

/// STAND_IN_DRIVER=NAME gives the driver one fault: refuses-copies, fails-parts, repeats-blocks, slow-bus, no-memory or
/// slow-queries. With like-windows it holds launches back in batches, and sleeps end up to half a millisecond late.
inline bool hasFault(std::string_view name) {
    const char* fault = std::getenv("STAND_IN_DRIVER");
    return fault != nullptr && fault == name;
}

inline Tracer& tracer() {
    static Tracer& shared = *SystemLibrary(SystemLibrary::Name::Cuda).find<Tracer* (*)()>("standInTracer")();
    return shared;
}

} // namespace qs::stand_in
