#pragma once

// What the programs are made of that must print the same whether they are steered or not. PROGRAM NAME runs one, and
// PROGRAM alone lists them. Whatever waits gives up after some seconds, and says so, in place of hanging.

#include "tests/programs/fault_tools.hpp"

#include <atomic>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <vector>

constexpr Micros kGiveUpMicros = 4'000'000;
constexpr unsigned kThreads = 1024;

inline void require(int error, int line) {
    if (error == 0)
        return;
    std::printf("error %d at line %d\n", error, line);
    std::exit(3);
}
#define REQUIRE(call) require(static_cast<int>(call), __LINE__)

inline void finishAll() {
    REQUIRE(cudaGetLastError());
    REQUIRE(cudaDeviceSynchronize());
}

/// The blocks of kThreads threads that run at once.
inline unsigned wave() {
    int multiprocessors = 0;
    int threads = 0;
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, 0);
    return multiprocessors * (threads / kThreads);
}

template <class Value>
Value* zeroed(std::size_t count = 1) {
    Value* values = nullptr;
    REQUIRE(cudaMalloc(&values, count * sizeof(Value)));
    REQUIRE(cudaMemset(values, 0, count * sizeof(Value)));
    finishAll();
    return values;
}

/// Both the host and the GPU can use it at any time.
template <class Value>
volatile Value* mapped(std::size_t count = 1) {
    Value* values = nullptr;
    REQUIRE(cudaMallocHost(&values, count * sizeof(Value)));
    std::memset(values, 0, count * sizeof(Value));
    return values;
}

template <class Value>
void printHash(const char* what, const Value* onDevice, std::size_t count = 1) {
    std::string bytes(count * sizeof(Value), '\0');
    REQUIRE(cudaGetLastError());
    REQUIRE(cudaMemcpy(bytes.data(), onDevice, bytes.size(), cudaMemcpyDeviceToHost));
    std::printf("%s %zx\n", what, std::hash<std::string>()(bytes));
}

inline Micros hostMicros() {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

template <class Condition>
bool comesTrue(Condition isTrue) {
    for (const Micros began = hostMicros(); !isTrue(); workOnCpu(100))
        if (hostMicros() - began > kGiveUpMicros)
            return false;
    return true;
}

__device__ inline unsigned blockInGrid() {
    return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

/// A block that runs twice, or not at all, changes the counts.
__global__ void countBlocks(unsigned* counts, Micros micros) {
    passTime(micros);
    if (threadIdx.x == 0)
        counts[blockInGrid()] += blockInGrid() + 1;
}

/// A launch of about so many milliseconds.
class LongLaunch {
public:
    explicit LongLaunch(unsigned millis) : blocks_(wave() * millis), counts_(zeroed<unsigned>(blocks_)) {}

    void launch(cudaStream_t stream = nullptr) const { countBlocks<<<blocks_, kThreads, 0, stream>>>(counts_, 1000); }
    /// As CUDA's guide to lazy loading asks of a program whose kernels wait for each other.
    void warmUp() const {
        countBlocks<<<1, kThreads>>>(counts_, 1);
        finishAll();
    }
    void print() const {
        finishAll();
        printHash("counts", counts_, blocks_);
    }

private:
    unsigned blocks_;
    unsigned* counts_;
};

inline int runProgram(int argc, char** argv, const std::map<std::string, void (*)()>& programs) {
    if (argc < 2) {
        for (const auto& [name, program] : programs)
            std::puts(name.c_str());
        return 0;
    }
    REQUIRE(cudaFree(nullptr));
    const Micros began = hostMicros();
    programs.at(argv[1])();
    std::fprintf(stderr, "numbers: %f\n", static_cast<double>(hostMicros() - began) / 1e6);
    return 0;
}
