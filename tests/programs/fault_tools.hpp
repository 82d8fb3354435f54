#pragma once

// What the programs in faults.cu are made of. Without nvcc, their kernels are launched by name.

#include <cudaTypedefs.h>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#ifdef STAND_IN
#include "tests/stand_in/stand_in_runtime.hpp"
#endif

#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>

using Micros = unsigned long long;

#ifdef __CUDACC__
__device__ inline void passTime(Micros micros) {
    Micros start;
    Micros now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < micros * 1000);
}

__global__ void busy(Micros micros) {
    passTime(micros);
}

template <int Tag>
__global__ void step(Micros micros) {
    passTime(micros);
}

#define LAUNCH(kernel, stream, micros) kernel<<<1, 1, 0, stream>>>(micros)
#else
#define LAUNCH(kernel, stream, micros) standInLaunch(#kernel, micros, stream, true)
#endif

template <class Function>
Function driverCall(const char* name, unsigned version) {
    void* address = nullptr;
    cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableDefault, nullptr);
    return reinterpret_cast<Function>(address);
}
#define DRIVER(name, version) driverCall<PFN_##name##_v##version>(#name, version)

inline void workOnCpu(Micros micros) {
    std::this_thread::sleep_for(std::chrono::microseconds(micros));
}

inline cudaStream_t newStream(unsigned flags = cudaStreamNonBlocking) {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

inline cudaEvent_t newEvent(unsigned flags = cudaEventBlockingSync) {
    cudaEvent_t event = nullptr;
    cudaEventCreateWithFlags(&event, flags | cudaEventDisableTiming);
    return event;
}

inline void sleepUntilDone(cudaStream_t stream) {
    cudaEvent_t done = newEvent();
    cudaEventRecord(done, stream);
    cudaEventSynchronize(done);
}

/// The healthy way to run a loop: two rounds in flight, and a thread that sleeps.
template <class Round>
void twoInFlight(int rounds, cudaStream_t stream, Round round) {
    const std::array<cudaEvent_t, 2> done{newEvent(), newEvent()};
    for (int index = 0; index < rounds; ++index) {
        round(index);
        cudaEventRecord(done[index % 2], stream);
        if (index > 0)
            cudaEventSynchronize(done[(index - 1) % 2]);
    }
    cudaEventSynchronize(done[(rounds - 1) % 2]);
}

struct Buffers {
    explicit Buffers(std::size_t size) : bytes(size), pageable(std::calloc(size, 1)) {
        cudaMalloc(&device, size);
        cudaMallocHost(&pinned, size);
    }

    std::size_t bytes;
    void* pageable;
    void* device = nullptr;
    void* pinned = nullptr;
};
