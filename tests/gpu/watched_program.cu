// A plain CUDA program for the tap to watch. It knows nothing of QueueScope.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

__global__ void findNearest(const double3* points, int* closest, int total) {
    const int self = blockIdx.x * blockDim.x + threadIdx.x;
    if (self >= total)
        return;
    double least = 1e300;
    for (int other = 0; other < total; ++other) {
        const double distance = norm3d(points[other].x - points[self].x, points[other].y - points[self].y,
                                       points[other].z - points[self].z);
        if (other != self && distance < least) {
            least = distance;
            closest[self] = other;
        }
    }
}

template <int Tag>
__global__ void busyFor(unsigned long long micros) {
    unsigned long long start;
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < micros * 1000);
}

__global__ void trapAtOnce() {
    __trap();
}

static void nearest() {
    constexpr int kPoints = 10000;
    double3* points = nullptr;
    int* closest = nullptr;
    cudaMalloc(&points, kPoints * sizeof *points);
    cudaMalloc(&closest, kPoints * sizeof *closest);
    cudaMemset(points, 0x3f, kPoints * sizeof *points);
    for (int launch = 0; launch < 1040; ++launch)
        findNearest<<<(kPoints + 255) / 256, 256>>>(points, closest, kPoints);
}

/// Forty plain launches from two threads, and ten of a graph of five.
static void threadsAndGraphs() {
    const auto work = [] {
        cudaStream_t stream = nullptr;
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        for (int launch = 0; launch < 20; ++launch)
            busyFor<1><<<2, 1, 0, stream>>>(500);
        cudaStreamSynchronize(stream);
        return stream;
    };
    std::thread other(work);
    cudaStream_t stream = work();
    other.join();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int node = 0; node < 5; ++node)
        busyFor<2><<<2, 1, 0, stream>>>(200);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    for (int launch = 0; launch < 10; ++launch)
        cudaGraphLaunch(executable, stream);
}

int main(int argc, char** argv) {
    const std::string mode = argc > 1 ? argv[1] : "";
    if (mode == "nearest") {
        nearest();
    } else if (mode == "mixed") {
        threadsAndGraphs();
    } else if (mode == "million") {
        for (int launch = 0; launch < 1'000'000; ++launch)
            busyFor<0><<<2, 1>>>(8);
    } else if (mode == "long") {
        for (int launch = 0; launch < 20; ++launch)
            busyFor<1><<<2, 1>>>(1000);
        busyFor<2><<<2, 1>>>(1'400'000);
    } else if (mode == "trap") {
        busyFor<1><<<2, 1>>>(1000);
        trapAtOnce<<<1, 1>>>();
    }
    const cudaError_t result = cudaDeviceSynchronize();
    if (argc > 2)
        std::fclose(std::fopen(argv[2], "w"));
    return result == cudaSuccess ? 0 : 1;
}
