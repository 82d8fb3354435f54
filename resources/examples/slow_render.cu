// A program with the fault that QueueScope is for: one launch that takes too long. docs/walkthrough.md follows it.
//
//     nvcc -g -arch=compute_75 slow_render.cu -o slow_render
//
// It goes by the GPU's clock in place of real work. So it takes 0.9 s on any card, and cannot itself reach the 2 s
// limit.

#include <cstdio>

constexpr unsigned kTiles = 16;

__global__ void render(unsigned long long micros, unsigned* timesDrawn) {
    unsigned long long start;
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < micros * 1000);
    if (threadIdx.x == 0)
        timesDrawn[blockIdx.x] += 1;
}

int main() {
    unsigned* timesDrawn = nullptr;
    if (cudaMallocHost(reinterpret_cast<void**>(&timesDrawn), kTiles * sizeof(unsigned)) != cudaSuccess)
        return 1;
    for (unsigned tile = 0; tile < kTiles; ++tile)
        timesDrawn[tile] = 0;

    render<<<kTiles, 32>>>(900'000, timesDrawn);
    const cudaError_t error = cudaDeviceSynchronize();

    unsigned drawn = 0;
    for (unsigned tile = 0; tile < kTiles; ++tile)
        drawn += timesDrawn[tile] == 1 ? 1 : 0;
    std::printf("Drew %u of %u tiles.\n", drawn, kTiles);
    return error == cudaSuccess && drawn == kTiles ? 0 : 1;
}
