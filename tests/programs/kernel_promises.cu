// What the kernels themselves do. The tests also build this with other options for the compiler.

#include "tests/programs/promise_tools.hpp"

#include <cooperative_groups.h>
#include <unistd.h>

#include <cassert>

__device__ float scattered(unsigned number) {
    number = (number + 0x9E3779B9U) * 0x85EBCA6BU;
    return static_cast<float>((number ^ number >> 13U) & 0xffffU) / 65536 + 0.02F;
}

/// Each layer is added to the same picture, so the sum depends on the order of the blocks.
__global__ void addLayer(float* picture) {
    const unsigned pixel = blockIdx.x * blockDim.x + threadIdx.x;
    passTime(150);
    atomicAdd(&picture[pixel], scattered(pixel * 31 + blockIdx.y));
}

/// Its products are left for the assembler to fuse, and it differs with the architecture that it is built for.
__global__ void rotatePoints(float* points, int turns) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    float x = scattered(index);
    float y = scattered(~index);
    for (int turn = 0; turn < turns; ++turn) {
        const float area = x * y - scattered(turn) * x;
        x = y;
        y = 0.7F - area * area + 0.1F * x / (1 + y * y);
    }
#if __CUDA_ARCH__ > 750
    points[index] = __sinf(y);
#else
    points[index] = sinf(y);
#endif
}

__global__ void greet() {
    passTime(1000);
    if (blockIdx.x == 0 && threadIdx.x == 0)
        printf("from the kernel\n");
}

__global__ void checkBlock(unsigned bad) {
    passTime(1000);
    assert(threadIdx.x != 0 || blockInGrid() != bad);
}

__global__ void allocateMuch(int* succeeded) {
    void* memory = malloc(40 << 20);
    *succeeded = memory != nullptr ? 1 : 0;
    free(memory);
}

__global__ void useShared(unsigned* counts, unsigned words) {
    extern __shared__ unsigned tile[];
    tile[words - 1 - threadIdx.x] = blockIdx.x * threadIdx.x;
    __syncthreads();
    passTime(300);
    counts[blockIdx.x] = tile[words - 3];
}

template <unsigned Words>
struct Table {
    unsigned words[Words];
};

template <unsigned Words>
__global__ void lookUp(const __grid_constant__ Table<Words> table, unsigned* found) {
    passTime(200);
    found[blockIdx.x] = table.words[blockIdx.x % Words];
}

__managed__ unsigned blocksEnded;

__global__ void sumInLastBlock(unsigned* sums) {
    passTime(200);
    if (threadIdx.x != 0)
        return;
    sums[1 + blockIdx.x] = 7 * blockIdx.x;
    __threadfence();
    if (atomicInc(&blocksEnded, gridDim.x - 1) == gridDim.x - 1)
        for (unsigned block = 0; block < gridDim.x; ++block)
            sums[0] += __ldcg(&sums[1 + block]);
}

__global__ void swapAcrossGrid(unsigned* values) {
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    values[grid.thread_rank()] = blockIdx.x;
    grid.sync();
    values[grid.size() + grid.thread_rank()] = values[grid.size() - 1 - grid.thread_rank()];
}

__global__ void countRareBlocks(unsigned* count) {
    if (blockInGrid() % 100'003 == 0)
        atomicAdd(count, blockIdx.z);
}

__global__ void lateBlocksOnly(unsigned* counts, unsigned first) {
    if (blockIdx.x < first)
        return;
    passTime(1000);
    counts[blockIdx.x - first] = blockIdx.x;
}

__constant__ unsigned factor;
__device__ unsigned total;

__global__ void addFactor() {
    passTime(1000);
    if (threadIdx.x == 0)
        atomicAdd(&total, factor * blockIdx.x);
}

struct Tile {
    __device__ virtual unsigned cost(unsigned size) const { return size; }
};
struct DeepTile : Tile {
    __device__ unsigned cost(unsigned size) const override { return size < 2 ? 1 : cost(size - 1) + size; }
};

__global__ void priceTiles(unsigned* prices) {
    static unsigned priced;
    passTime(300);
    if (threadIdx.x != 0)
        return;
    const Tile* tile = blockIdx.x % 3 == 0 ? new DeepTile : new Tile;
    prices[1 + blockIdx.x] = tile->cost(blockIdx.x % 6);
    delete tile;
    atomicMax(prices, atomicAdd(&priced, 1));
}

using Operation = unsigned (*)(unsigned);
__device__ unsigned twice(unsigned value) {
    return 2 * value;
}
__device__ unsigned squared(unsigned value) {
    return value * value;
}
__device__ Operation operations[2] = {twice, squared};

__global__ void operate(unsigned* values) {
    passTime(300);
    values[blockIdx.x] = operations[blockIdx.x % 2](blockIdx.x);
}

namespace {

/// Blocks that add to one pixel are many waves apart, so runs agree to the bit.
void floatAtomics() {
    const unsigned tiles = 10 * wave();
    float* picture = zeroed<float>(std::size_t{tiles} * kThreads);
    addLayer<<<dim3(tiles, 20), kThreads>>>(picture);
    printHash("picture", picture, std::size_t{tiles} * kThreads);
}

/// The first launch is pausable, and the later ones are not.
void floats() {
    constexpr unsigned kBlocks = 2000;
    float* points = zeroed<float>(kBlocks * 256);
    for (int launch = 0; launch < 3; ++launch) {
        rotatePoints<<<kBlocks, 256>>>(points, 9);
        printHash("points", points, kBlocks * 256);
    }
}

void printsAfterHost() {
    greet<<<wave() * 250, kThreads>>>();
    std::puts("from the host");
    finishAll();
}

void failsAssertion() {
    std::FILE* said = std::tmpfile();
    const int errors = dup(STDERR_FILENO);
    dup2(fileno(said), STDERR_FILENO);
    checkBlock<<<dim3(wave(), 200), kThreads>>>(wave() * 150 + 7);
    const cudaError_t atLaunch = cudaGetLastError();
    std::printf("launch %d, wait %d\n", atLaunch, cudaDeviceSynchronize());
    std::fflush(stderr);
    dup2(errors, STDERR_FILENO);
    std::rewind(said);
    for (char line[500]; std::fgets(line, sizeof line, said) != nullptr;)
        std::fputs(line, stdout);
}

/// That is allowed until a kernel has used the heap.
void raisesHeapLimit() {
    LongLaunch(1).warmUp();
    int* succeeded = zeroed<int>();
    std::printf("limit %d\n", cudaDeviceSetLimit(cudaLimitMallocHeapSize, 128 << 20));
    allocateMuch<<<1, 1>>>(succeeded);
    printHash("allocated", succeeded);
}

void badLaunches() {
    const unsigned blocks = wave() * 20;
    unsigned* counts = zeroed<unsigned>(blocks);
    const auto launch = [&](dim3 grid, dim3 block, unsigned kilobytes) {
        useShared<<<grid, block, kilobytes << 10U>>>(counts, kilobytes << 8U);
        std::printf("launch %d\n", cudaGetLastError());
        printHash("counts", counts, blocks);
    };
    for (const int allowed : {48, 64, 20}) {
        REQUIRE(cudaFuncSetAttribute(useShared, cudaFuncAttributeMaxDynamicSharedMemorySize, allowed << 10));
        for (const unsigned kilobytes : {16, 32, 60})
            launch(blocks, kThreads, kilobytes);
    }
    for (const dim3 block : {dim3(0), dim3(1, 1, 100), dim3(2000)})
        launch(blocks, block, 16);
    launch(dim3(1, 70'000), kThreads, 16);
}

template <unsigned Words>
void largeArguments() {
    static Table<Words> table;
    for (unsigned index = 0; index < Words; ++index)
        table.words[index] = index * index;
    const unsigned blocks = wave() * 20;
    unsigned* found = zeroed<unsigned>(blocks);
    lookUp<<<blocks, kThreads>>>(table, found);
    table = {}; // The launch has its own copy by now.
    printHash("found", found, blocks);
}

void blocksThatMeet() {
    const unsigned blocks = wave() * 20;
    unsigned* values = zeroed<unsigned>(std::size_t{2} * wave() * kThreads);
    sumInLastBlock<<<blocks, kThreads>>>(values);
    printHash("sum", values);
    void* arguments[] = {&values};
    REQUIRE(cudaLaunchCooperativeKernel(swapAcrossGrid, wave() / 2, kThreads, arguments));
    printHash("swapped", values, std::size_t{wave()} * kThreads);
}

void hugeGrid() {
    unsigned* count = zeroed<unsigned>();
    countRareBlocks<<<dim3(1000, 400, 300), 1>>>(count);
    printHash("count", count);
}

void emptyBlocksFirst() {
    constexpr unsigned kEmpty = 3'000'000;
    const unsigned full = wave() * 500;
    unsigned* counts = zeroed<unsigned>(full);
    lateBlocksOnly<<<kEmpty + full, kThreads>>>(counts, kEmpty);
    printHash("counts", counts, full);
}

void changingConstants() {
    cudaStream_t stream = newStream();
    for (const unsigned value : {3, 5, 11}) {
        REQUIRE(cudaMemcpyToSymbolAsync(factor, &value, sizeof value, 0, cudaMemcpyHostToDevice, stream));
        addFactor<<<wave() * 120, kThreads, 0, stream>>>();
    }
    finishAll();
    unsigned* address = nullptr;
    REQUIRE(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), total));
    printHash("total", address);
}

/// The reset unloads all code, which the next launch loads again.
void virtualCallsAndHeap() {
    for (int round = 0; round < 2; ++round) {
        const unsigned blocks = wave() * 10;
        unsigned* prices = zeroed<unsigned>(1 + blocks);
        priceTiles<<<blocks, kThreads>>>(prices);
        printHash("prices", prices, 1 + blocks);
        REQUIRE(cudaDeviceReset());
    }
}

/// By the first launch, the table no longer says which address is which function's.
void swappedFunctionPointers() {
    Operation both[2] = {};
    REQUIRE(cudaMemcpyFromSymbol(both, operations, sizeof both));
    std::swap(both[0], both[1]);
    REQUIRE(cudaMemcpyToSymbol(operations, both, sizeof both));
    unsigned* values = zeroed<unsigned>(wave() * 10);
    operate<<<wave() * 10, kThreads>>>(values);
    printHash("values", values, wave() * 10);
}

/// A module of the driver's own interface is loaded, used and unloaded, again and again under the same names.
void reloadedModule() {
    unsigned* values = zeroed<unsigned>(64);
    for (int round = 0; round < 3; ++round) {
        const std::string ptx = ".version 6.3\n.target sm_50\n.address_size 64\n"
                                ".visible .entry fill(.param .u64 place) { .reg .u64 address; .reg .u32 block;"
                                "ld.param.u64 address, [place]; mov.u32 block, %ctaid.x;"
                                "mad.wide.u32 address, block, 4, address; red.add.u32 [address], " +
                                std::to_string(1 << 4 * round) + "; ret; }";
        CUmodule module = nullptr;
        CUfunction kernel = nullptr;
        std::size_t bytes = sizeof values;
        void* packed[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &values, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                          CU_LAUNCH_PARAM_END};
        REQUIRE(DRIVER(cuModuleLoadData, 2000)(&module, ptx.c_str()));
        REQUIRE(DRIVER(cuModuleGetFunction, 2000)(&kernel, module, "fill"));
        REQUIRE(DRIVER(cuLaunchKernel, 4000)(kernel, 64, 1, 1, 1, 1, 1, 0, nullptr, nullptr, packed));
        REQUIRE(DRIVER(cuModuleUnload, 2000)(module));
    }
    printHash("values", values, 64);
}

} // namespace

int main(int argc, char** argv) {
    return runProgram(argc, argv,
                      {{"float-atomics", floatAtomics},
                       {"floats", floats},
                       {"prints-after-host", printsAfterHost},
                       {"fails-assertion", failsAssertion},
                       {"raises-heap-limit", raisesHeapLimit},
                       {"bad-launches", badLaunches},
                       {"arguments-near-the-limit", largeArguments<1020>},
                       {"large-arguments", largeArguments<5000>},
                       {"blocks-that-meet", blocksThatMeet},
                       {"huge-grid", hugeGrid},
                       {"empty-blocks-first", emptyBlocksFirst},
                       {"changing-constants", changingConstants},
                       {"virtual-calls-and-heap", virtualCallsAndHeap},
                       {"swapped-function-pointers", swappedFunctionPointers},
                       {"reloaded-module", reloadedModule}});
}
