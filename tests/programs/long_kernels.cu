// Kernels of half a second on an H100, one of each shape that splitting by blocks cannot shorten, and two that it can.
// Each takes a buffer of 2^22 words and an amount of work.

constexpr unsigned kWords = 1U << 22;

__device__ unsigned position() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}
__device__ unsigned gridThreads() {
    return gridDim.x * blockDim.x;
}

__device__ __forceinline__ unsigned scramble(unsigned value, unsigned rounds) {
    for (unsigned round = 0; round < rounds; ++round)
        value = (value ^ value >> 15) * 2891336453U + round;
    return value;
}

struct Surface {
    __device__ virtual float distanceFrom(float3 point) const = 0;
};
struct Ball : Surface {
    __device__ explicit Ball(float at) : at(at) {}
    __device__ float distanceFrom(float3 point) const override {
        return norm3df(point.x - at, point.y, point.z - 4) - 0.4f;
    }
    float at;
};
struct Floor : Surface {
    __device__ float distanceFrom(float3 point) const override { return point.y + 1 + 0.1f * __sinf(point.x); }
};
__device__ Surface* scene[9];

extern "C" {

__global__ void makeScene() {
    for (int index = 0; index < 8; ++index)
        scene[index] = new Ball(index - 3.5f);
    scene[8] = new Floor;
}

__global__ void marchRays(unsigned* out, unsigned samples) {
    float light = 0;
    for (unsigned sample = 0; sample < samples; ++sample) {
        const float across = (position() % 1024 + sample / float(samples)) / 512 - 1;
        const float up = position() / 1024 / 512.0f - 1;
        float travelled = 0;
        for (float nearest = 1; nearest > 0.01f && travelled < 20; travelled += 0.5f * nearest) {
            nearest = 20;
            for (const Surface* surface : scene)
                nearest = fminf(nearest, surface->distanceFrom({across * travelled, up * travelled, travelled}));
        }
        light += 1 / (1 + travelled);
    }
    out[position()] += __float_as_uint(light);
}

__global__ void juliaSet(unsigned* out, unsigned mostSteps) {
    for (unsigned pixel = position(); pixel < kWords; pixel += gridThreads()) {
        float real = pixel % 2048 / 700.0f - 1.46f;
        float imaginary = pixel / 2048 / 700.0f - 1.46f;
        unsigned steps = 0;
        for (; steps < mostSteps && real * real + imaginary * imaginary <= 4; ++steps) {
            const float next = real * real - imaginary * imaginary - 0.123f;
            imaginary = 2 * real * imaginary + 0.745f;
            real = next;
        }
        out[pixel] += steps + __float_as_uint(real);
    }
}

__global__ void tiledDistances(unsigned* out, unsigned tiles) {
    __shared__ float2 tile[256];
    const float2 own{float(position() % 997), float(position() % 991)};
    float sum = 0;
    for (unsigned index = 0; index < tiles; ++index) {
        tile[threadIdx.x] = {float(index % 983), float(threadIdx.x)};
        __syncthreads();
        for (const float2 other : tile)
            sum += rsqrtf(1 + (other.x - own.x) * (other.x - own.x) + (other.y - own.y) * (other.y - own.y));
        __syncthreads();
    }
    out[position()] += __float_as_uint(sum);
}

__global__ void raggedThenSummed(unsigned* out, unsigned rounds) {
    unsigned value = scramble(position(), rounds - threadIdx.x % 8 * (rounds / 32));
    for (unsigned distance = 1; distance < 32; distance *= 2)
        value += __shfl_xor_sync(~0U, value, distance);
    out[position()] += value + __syncthreads_count(value & 1);
}

__global__ void persistentWorkers(unsigned* out, unsigned rounds) {
    for (unsigned item; (item = atomicAdd(out, 1)) < kWords - 1;) {
        unsigned counts[24] = {};
        for (unsigned round = 0, value = item; round < rounds + item % 100; ++round)
            value = value * 69069 + ++counts[value % 24];
        out[1 + item] += counts[item % 24];
    }
}

__global__ void sweepsMemory(unsigned* out, unsigned passes) {
    for (unsigned pass = 0; pass < passes; ++pass)
        for (unsigned index = position(); index < kWords; index += gridThreads())
            out[index] = out[index] * 3 + pass;
}

__global__ void oneItemEach(unsigned* out, unsigned rounds) {
    out[position()] += scramble(position(), rounds);
}

__global__ void briefBlocks(unsigned* out, unsigned rounds) {
    atomicAdd(&out[position() % kWords], scramble(position(), rounds));
}
}
