// Kernels with no stamps and no deadline: what QueueScope's own are compared with.

#include "core/workloads/compute.hpp"

extern "C" __global__ void bare_timer(unsigned long long micros, unsigned* /*output*/) {
    if (threadIdx.x > 0)
        return;
    unsigned long long start;
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < micros * 1000);
}

extern "C" __global__ void __launch_bounds__(256) bare_compute(unsigned long long items, unsigned* output) {
    unsigned checksum = 0;
    for (unsigned long long item = blockIdx.x * 256ULL + threadIdx.x; item < items; item += gridDim.x * 256ULL)
        checksum ^= qs::ComputeWorkload::lane(item, 0, nullptr);
    if (checksum == 1 && output != nullptr)
        *output = checksum;
}
