// Kernels that each try one thing that the generated kernels do not. All take a buffer and a number of turns.

#include <cassert>
#include <cstdio>
#include <mma.h>

__device__ unsigned position() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ __forceinline__ unsigned churn(unsigned value, unsigned turns) {
    for (unsigned turn = 0; turn < turns; ++turn)
        value = (value ^ value >> 7) * 747796405u + turn;
    return value;
}

__device__ __noinline__ unsigned descend(unsigned depth, unsigned value) {
    return depth == 0 ? value : descend(depth - 1, value * 3 + 1) * value + depth;
}

extern "C" {

// It comes close to the end of the default stack.
__global__ void deepRecursion(unsigned* out, unsigned turns) {
    for (unsigned turn = 0; turn < turns; ++turn)
        out[position()] += descend(turns / 3, churn(position(), turn % 5));
}

__managed__ unsigned managedTotal;
__constant__ unsigned fullBank[16384];

// A block's whole allowance of static shared memory, which leaves a copy none of its own.
__global__ void allStaticShared(unsigned* out, unsigned turns) {
    __shared__ unsigned tile[12288];
    for (unsigned index = threadIdx.x; index < 12288; index += blockDim.x)
        tile[index] = churn(index + blockIdx.x, turns + threadIdx.x % 3);
    __syncthreads();
    for (unsigned index = threadIdx.x; index < 12288; index += blockDim.x)
        out[position()] += churn(tile[12287 - index], turns);
}

__global__ void allDynamicShared(unsigned* out, unsigned turns) {
    extern __shared__ unsigned char room[];
    unsigned bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    for (unsigned index = threadIdx.x; index < bytes; index += blockDim.x)
        room[index] = churn(index, turns % 7);
    __syncthreads();
    for (unsigned index = threadIdx.x; index < bytes; index += blockDim.x)
        out[position()] += churn(room[bytes - 1 - index], turns % 11);
}

// With 1024 threads, one register more than these 64 would fail the launch.
__global__ void __launch_bounds__(1024) allRegisters(unsigned* out, unsigned turns) {
    unsigned values[56];
#pragma unroll
    for (int index = 0; index < 56; ++index)
        values[index] = out[position()] + position() * index;
    for (unsigned turn = 0; turn < turns; ++turn) {
#pragma unroll
        for (int index = 0; index < 56; ++index)
            values[index] = values[index] * 5 + values[(index + 11) % 56];
    }
#pragma unroll
    for (int index = 0; index < 56; ++index)
        out[position()] ^= values[index] + index;
}

__global__ void allConstants(unsigned* out, unsigned turns) {
    out[position()] += churn(fullBank[position() * 61 % 16384], turns);
    atomicAdd(&managedTotal, out[position()]);
}

__global__ void noLoops(unsigned* out, unsigned turns) {
    out[position()] += position() * turns;
}

// Written for warps that run in lockstep: nothing but that orders the volatile accesses after the ragged loop.
__global__ void lockstepSum(unsigned* out, unsigned turns) {
    __shared__ volatile unsigned sums[256];
    const unsigned value = churn(position(), turns * (threadIdx.x % 5));
    sums[threadIdx.x] = value;
    for (unsigned distance = 16; distance > 0; distance /= 2)
        sums[threadIdx.x] = sums[threadIdx.x] + sums[threadIdx.x ^ distance];
    if (threadIdx.x % 32 == 0)
        out[position()] += sums[threadIdx.x];
}

// Each block waits for the one before it, as in a scan with one pass.
__global__ void chainOfBlocks(unsigned* out, unsigned turns) {
    volatile unsigned* links = out;
    const unsigned mine = churn(blockIdx.x, turns) | 1;
    if (threadIdx.x != 0)
        return;
    unsigned before = 0;
    while (blockIdx.x > 0 && (before = links[blockIdx.x - 1]) == 0) {
    }
    links[blockIdx.x] = (before * 3 + mine) | 1;
}

// The first block waits for the last, which is in none of the early windows.
__global__ void awaitsLastBlock(unsigned* out, unsigned turns) {
    volatile unsigned* results = out;
    if (threadIdx.x != 0)
        return;
    // It gives up after seconds, so that a faulty copy fails and does not hang.
    unsigned looks = 0;
    while (blockIdx.x == 0 && results[gridDim.x - 1] == 0)
        if (++looks == 10'000'000)
            return;
    results[blockIdx.x] = churn(blockIdx.x, turns) | 1;
}

// Its blocks take very different times, so that some windows run out and others do not.
__global__ void tellsItsPlace(unsigned* out, unsigned turns) {
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const unsigned place = ((blockIdx.x * 31 + blockIdx.y) * 37 + blockIdx.z) * 41 + gridDim.z;
    out[block * blockDim.x + threadIdx.x] += churn(place, block / 3000 % 2 * turns + 1);
}

__global__ void takesWork(unsigned* out, unsigned turns) {
    for (unsigned item; (item = atomicAdd(out, 1)) < 5000;)
        out[1 + item] += churn(item, turns + item % 50);
}

// A pause must not make the cycle counter jump: the most that it moves in a turn stays small.
__global__ void countsCycles(unsigned* out, unsigned turns) {
    long long last = clock64();
    for (unsigned turn = 0; turn < turns; ++turn) {
        const long long now = clock64();
        out[position()] |= now < last || now - last > 20000000 ? 1 : 2;
        last = now;
    }
}

// Odd and even lanes take turns at a long inner loop. Each notes when it ended each round.
__global__ void raggedNest(unsigned* out, unsigned turns) {
    unsigned value = position();
    for (unsigned round = 0; round < turns / 1000; ++round) {
        value = churn(value, (threadIdx.x + round) % 2 * turns);
        asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(out[position() + blockDim.x * round]));
    }
    out[position()] = value;
}

// The counted barriers keep it from pausing between them, but not before or after.
__global__ void namedBarriers(unsigned* out, unsigned turns) {
    __shared__ unsigned handed[32];
    unsigned value = churn(position(), turns + threadIdx.x);
    __syncthreads();
    for (unsigned round = 0; round < turns % 8 && threadIdx.x < 64; ++round) {
        if (threadIdx.x < 32)
            handed[threadIdx.x] = value = churn(value, turns % 9);
        asm volatile("bar.sync 1, 64;" : : : "memory");
        if (threadIdx.x >= 32)
            value += handed[threadIdx.x - 32];
        asm volatile("bar.sync 2, 64;" : : : "memory");
    }
    __syncthreads();
    out[position()] += churn(value, turns + threadIdx.x);
}

#if __CUDA_ARCH__ >= 700
__global__ void matrixProducts(unsigned* out, unsigned turns) {
    using namespace nvcuda::wmma;
    __shared__ half tile[256];
    __shared__ float result[8][256];
    tile[threadIdx.x] = __float2half(churn(threadIdx.x, turns + threadIdx.x) % 64 / 512.0f);
    __syncthreads();
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    load_matrix_sync(left, tile, 16);
    load_matrix_sync(right, tile, 16);
    for (unsigned turn = 0; turn < turns; ++turn) {
        sum.x[0] += churn(turn, threadIdx.x % 4) % 3;
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(result[threadIdx.x / 32], sum, 16, mem_row_major);
    __syncwarp();
    out[position()] += __float_as_uint(result[threadIdx.x / 32][threadIdx.x]);
}

// The compiler leaves all fusing of halves to the assembler.
__global__ void halves(unsigned* out, unsigned turns) {
    __half2 value = __floats2half2_rn(0.001f * threadIdx.x, 0.3f);
    for (unsigned turn = 0; turn < turns; ++turn) {
        const __half2 product = value * __floats2half2_rn(0.731f, -0.977f);
        __syncthreads();
        value = product + __floats2half2_rn(0.0113f * (turn % 9), 0.137f);
    }
    out[position()] += reinterpret_cast<unsigned&>(value);
}
#endif

// The assembler fuses the product of one turn into the next, wherever its unrolling puts them side by side.
__global__ void carriedProduct(unsigned* out, unsigned turns) {
    float value = 0.37f * position();
    const float gain = 1.0f - 1e-4f * (turns % 7 + 1);
    for (unsigned turn = 0; turn < turns * 20 + threadIdx.x; ++turn)
        value = (value + 0.123f) * gain;
    out[position()] += __float_as_uint(value);
}

__global__ void failsInOneBlock(unsigned* out, unsigned turns) {
    out[position()] = churn(position(), turns);
    assert(blockIdx.x != 37 || threadIdx.x != 5);
}

// Objects and a pointer on the heap pass from the original to the copy and back.
__global__ void growsList(unsigned* out, unsigned turns) {
    struct Node {
        Node* next;
        unsigned value;
    };
    static Node* heads[64];
    Node*& head = heads[position()];
    head = new Node{head, churn(position(), turns)};
    unsigned length = 0;
    for (const Node* node = head; node != nullptr; node = node->next)
        length += node->value == head->value ? 1 : 0;
    out[position()] = length;
}
}
