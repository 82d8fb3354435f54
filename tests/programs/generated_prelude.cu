// What the generated kernels share. Launch `makeShapes` once, and then a kernel with at most 256 threads a block, a
// float of dynamic shared memory for each, and 16 words of output for each thread of the grid.

#include <cassert>
#include <cstdio>

constexpr unsigned kInputWords = 1024;

struct Shape {
    __device__ virtual unsigned area(unsigned size, float& weight) const = 0;
};

struct Input {
    unsigned* output;
    const unsigned* words;
    Shape** shapes;
    cudaTextureObject_t texture;
    unsigned count;
};

struct State {
    unsigned a, b, turn;
    unsigned long long w;
    unsigned short h;
    bool flag;
    float f, g;
    double d;
};

/// Makes a loop's counter the state's turn, until the turn ends.
struct Turn {
    __device__ Turn(State& state, unsigned turn) : state(state), outer(state.turn) { state.turn = turn; }
    __device__ ~Turn() { state.turn = outer; }
    State& state;
    unsigned outer;
};

extern "C" {
__device__ unsigned tally[72];
__constant__ unsigned constants[16];
}
__constant__ float weights[4] = {0.5f, -0.25f, 0.125f, 0.01f};
__device__ unsigned primes[4] = {2, 3, 5, 7};
__shared__ unsigned words[256];
__shared__ unsigned char tiny[257];
__shared__ unsigned sharedCount;
extern __shared__ float dynamic[];

__device__ unsigned rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ unsigned lane() {
    return rank() % 32;
}
__device__ unsigned threads() {
    return blockDim.x * blockDim.y * blockDim.z;
}
__device__ unsigned blockNumber() {
    return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}
__device__ unsigned* mine(const Input& in) {
    return in.output + 16 * (blockNumber() * threads() + rank());
}
__device__ float unit(unsigned bits) {
    return (bits >> 8) * (1.0f / 16777259);
}

__device__ __noinline__ const unsigned* pick(unsigned which) {
    return which % 2 == 0 ? &constants[which % 16] : &primes[which % 4];
}

__device__ __noinline__ float scaled(float value, unsigned by) {
    return (value + 0.7f) * unit(by);
}

__device__ __noinline__ unsigned spin(unsigned turns, unsigned value) {
    for (; turns > 0; --turns)
        value = value * 69069 + turns;
    return value;
}

__device__ __noinline__ unsigned recurse(unsigned depth, unsigned value) {
    return depth == 0 ? value : recurse(depth - 1, value * 3) ^ recurse(depth / 2, value + 1);
}

__device__ __noinline__ void fill(unsigned* table, unsigned count, unsigned value) {
    unsigned own[5] = {1, 2, 3, 4, 5};
    for (unsigned index = 0; index < count; ++index)
        table[index] += own[(value + index) % 5] *= value;
}

struct Mixed {
    signed char c;
    short h;
    float f;
    double d;
};

__device__ __noinline__ Mixed stir(Mixed mixed, unsigned turns) {
    mixed.f += 0.5f;
    for (; turns > 0; --turns)
        mixed = {(signed char)(mixed.c / 2 - 41), (short)(mixed.h / 3 + mixed.c), mixed.f - 0.1f,
                 mixed.d * 0.5 + mixed.f};
    mixed.f *= 0.3f;
    return mixed;
}

struct Square : Shape {
    __device__ unsigned area(unsigned size, float&) const override { return size * size + blockIdx.x; }
};
struct Spiral : Shape {
    __device__ unsigned area(unsigned size, float& weight) const override {
        weight = weight * weights[0] - 0.2f;
        return spin(size % 6, size) + constants[size % 16];
    }
};
struct Pair : Shape {
    __device__ Pair(Shape* first, Shape* second) : parts{first, second} {}
    __device__ unsigned area(unsigned size, float& weight) const override {
        unsigned sum = 0;
        for (unsigned index = 0; index < size % 4; ++index)
            sum += parts[index % 2]->area(size + index, weight);
        return sum;
    }
    Shape* parts[2];
};

extern "C" __global__ void makeShapes(Shape** shapes) {
    shapes[0] = new Square;
    shapes[1] = new Spiral;
    shapes[2] = new Pair(shapes[0], shapes[1]);
}

__device__ unsigned rotate(unsigned value, unsigned by) {
    return value << by | value >> (31 - by);
}
__device__ unsigned churn(unsigned value, unsigned turns) {
    return spin(turns, value) + primes[turns % 4];
}
__device__ unsigned (*operations[2])(unsigned, unsigned) = {rotate, churn};

__device__ void raiseTo(unsigned* most, unsigned value) {
    for (unsigned expected = 0, found; expected < value && (found = atomicCAS(most, expected, value)) != expected;)
        expected = found;
}

__device__ unsigned addWide(unsigned low, unsigned high, unsigned long long wide) {
    asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(low) : "r"(unsigned(wide)));
    asm volatile("addc.u32 %0, %0, %1;" : "+r"(high) : "r"(unsigned(wide >> 32)));
    return low ^ high;
}

// A lane that has ended gives no value, so these first see which are there.
__device__ unsigned fromLane(unsigned value, unsigned distance) {
    const unsigned there = __ballot_sync(~0u, true);
    const unsigned other = __shfl_xor_sync(~0u, value, distance);
    return there >> (lane() ^ distance) & 1 ? other : 0;
}

__device__ float warpSum(float value) {
    const unsigned there = __ballot_sync(~0u, true);
    for (unsigned distance = 16; distance > 0; distance /= 2) {
        const float other = __shfl_xor_sync(~0u, value, distance);
        value += there >> (lane() ^ distance) & 1 ? other : 0;
    }
    return value;
}

__device__ unsigned newerWarpOperation(unsigned value) {
#if __CUDA_ARCH__ >= 800
    const unsigned there = __ballot_sync(~0u, true);
    return __reduce_add_sync(there, value) + __match_any_sync(there, value % 4);
#else
    return fromLane(value, 31);
#endif
}

__device__ __noinline__ unsigned blockSum(unsigned value) {
    words[rank()] = value;
    for (unsigned half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (rank() < half && rank() + half < threads())
            words[rank()] += words[rank() + half];
    }
    __syncthreads();
    value = words[0];
    __syncthreads();
    return value;
}

__device__ void fetchAsync(unsigned* to, const unsigned* from) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group;"
                 :
                 : "r"(unsigned(__cvta_generic_to_shared(to))), "l"(from)
                 : "memory");
#else
    *to = *from;
#endif
}

__device__ void awaitFetches() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group 0;" : : : "memory");
#endif
}

#define STATE_PARAMETERS State &s, const Input in, unsigned *table, unsigned char *bytes

#define BEGIN                                                                                                          \
    State s{                                                                                                           \
        in.words[rank()] + blockNumber(), in.words[rank() + 300], 0, rank(), 1, false, 0.3f, unit(rank() << 24), 0.1}; \
    unsigned table[13];                                                                                                \
    unsigned char bytes[7];                                                                                            \
    for (unsigned index = 0; index < 13; ++index)                                                                      \
        table[index] = bytes[index % 7] = s.a + index;                                                                 \
    words[rank()] = tiny[rank()] = dynamic[rank()] = sharedCount = 0;                                                  \
    __syncthreads();

// Everything is added to the output, so a block that ran twice would show.
#define END                                                                                                            \
    const unsigned results[] = {s.a,                                                                                   \
                                s.b,                                                                                   \
                                unsigned(s.w),                                                                         \
                                unsigned(s.w >> 32),                                                                   \
                                s.h + 65536u * s.flag,                                                                 \
                                __float_as_uint(s.f),                                                                  \
                                __float_as_uint(s.g),                                                                  \
                                unsigned(__double2hiint(s.d)),                                                         \
                                unsigned(__double2loint(s.d)),                                                         \
                                table[s.a % 13],                                                                       \
                                bytes[s.b % 7]};                                                                       \
    for (unsigned index = 0; index < 11; ++index)                                                                      \
        mine(in)[4 + index] += results[index];
