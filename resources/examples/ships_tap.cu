// A product that ships the tap. It runs one kernel of 0.4 s, and writes how steering went to steering-status.json.
//
//     nvcc -std=c++17 -arch=compute_75 -I../include ships_tap.cu -o ships_tap

#include "ship_tap.hpp"

__global__ void takeTime(unsigned long long micros) {
    unsigned long long start;
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < micros * 1000);
}

int main() {
    loadTapWithCuda();
    takeTime<<<1, 32>>>(400'000);
    const bool hasRun = cudaDeviceSynchronize() == cudaSuccess;
    return logSteering("steering-status.json") && hasRun ? 0 : 1;
}
