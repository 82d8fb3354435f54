#pragma once

// A built-in workload's work on the GPU. The benchmarks run it without stamps too.

#include "core/workloads/protocol.hpp"

namespace qs {

/// Returns whether `halted()`, which must agree across a warp, cut the work short.
template <class Workload, class Halted>
__device__ bool workThroughItems(const LaunchArgs& args, Halted halted) {
    constexpr std::uint32_t kItemsPerPass = kBlockThreads / Workload::kLanes;
    const std::uint32_t lane = threadIdx.x % Workload::kLanes;
    const Word stride = Word{gridDim.x} * kItemsPerPass;
    std::uint32_t checksum = 0;
    for (Word pass = Word{blockIdx.x} * kItemsPerPass; pass < args.count;) {
        if (halted())
            return true;
#pragma unroll 1
        for (const Word until = min(args.count, pass + Workload::kPassesPerLook * stride); pass < until;
             pass += stride) {
            const Word index = pass + threadIdx.x / Workload::kLanes;
            if (index >= args.count)
                continue;
            const Word item = (args.first + index) % Workload::kTotalItems;
            std::uint32_t result = Workload::lane(item, lane, static_cast<const Quad*>(args.input));
            for (std::uint32_t distance = Workload::kLanes / 2; distance > 0; distance /= 2)
                result += __shfl_down_sync(~0U, result, distance);
            checksum ^= result;
            if (lane == 0)
                keepSample(args, index, item, result);
        }
    }
    // Never true, which the compiler cannot know; else it would work out the sampled items alone.
    if (checksum == args.flags && args.count == 0)
        args.samples[0] = checksum;
    return false;
}

} // namespace qs
