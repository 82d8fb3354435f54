// Programs to steer: steered NAME [N], where NAME may be the steps of `inTurn`. Every block adds one to a count of its
// own, and a program exits with 0 only if all counts are right and CUDA gave it the errors that it expects. Their
// kernels take their arguments in the order that tests/stand_in/kernels.hpp reads them.

#include "tests/programs/fault_tools.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <vector>

#ifdef __CUDACC__
__device__ inline Micros blockNumber() {
    return (Micros{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

__device__ inline void countBlock(unsigned* counts) {
    if (counts != nullptr && threadIdx.x == 0)
        counts[blockNumber()] += 1;
}

extern "C" __global__ void paint(Micros micros, unsigned* counts, Micros firstHeavy) {
    passTime(blockNumber() >= firstHeavy ? 25 * micros : micros);
    countBlock(counts);
}

/// A second kernel, with a loop that reads memory.
extern "C" __global__ void gather(Micros micros, unsigned* counts, Micros firstHeavy) {
    passTime(blockNumber() >= firstHeavy ? 25 * micros : micros);
    for (unsigned* next = counts; threadIdx.x == 0 && *next == ~0U; ++next)
        *next = 0;
    countBlock(counts);
}

/// Runs for its time, or until the host sets the first count to its highest value.
extern "C" __global__ void awaitHost(Micros micros, unsigned* counts, Micros /*unused*/) {
    // Reads of host memory go one at a time, so those of every thread would take minutes.
    if (threadIdx.x > 0)
        return;
    for (Micros waited = 0; waited < micros && *static_cast<volatile unsigned*>(counts) != ~0U; waited += 1000)
        passTime(1000);
    countBlock(counts + 1);
}

#define KERNEL(name) reinterpret_cast<const void*>(name)
#else
#define KERNEL(name) standInKernel("steered.fatbin", #name)
#endif

namespace {

#ifdef STAND_IN
constexpr unsigned kWave = 16;
#else
constexpr unsigned kWave = 132 * 2;
#endif
constexpr unsigned kThreads = 1024;

/// One kernel on one grid, and what it should have counted.
class Job {
public:
    Job(const void* kernel, dim3 grid, Micros micros) : kernel_(kernel), grid_(grid), micros_(micros) {
        cudaMallocHost(reinterpret_cast<void**>(&counts), (blocks() + 1) * sizeof(unsigned));
        std::fill_n(counts, blocks() + 1, 0);
    }

    [[nodiscard]] std::size_t blocks() const { return std::size_t{grid_.x} * grid_.y * grid_.z; }

    cudaError_t launch(cudaStream_t stream = nullptr, unsigned threads = kThreads, std::size_t shared = 0) {
        return counted(cudaLaunchKernel(kernel_, grid_, threads, arguments_.data(), shared, stream));
    }
    cudaError_t launchExtended() {
        const cudaLaunchConfig_t config{grid_, kThreads, 0, nullptr, nullptr, 0};
        return counted(cudaLaunchKernelExC(&config, kernel_, arguments_.data()));
    }
    cudaError_t launchCooperative() {
        return counted(cudaLaunchCooperativeKernel(kernel_, grid_, kThreads, arguments_.data(), 0, nullptr));
    }

    void setBlockTime(Micros micros) { micros_ = micros; }
    /// Its last argument is then what the kernel itself counts up.
    void takeFirstHeavyFromCounts() { arguments_[2] = counts; }

    [[nodiscard]] bool isRight() const { return isRightAfter(cudaDeviceSynchronize()); }
    [[nodiscard]] bool isRightAfter(cudaError_t error) const {
        const auto right = static_cast<std::size_t>(std::count(counts, counts + blocks(), launches_));
        std::fprintf(stderr, "error %d, and %zu of %zu blocks ran %u times\n", error, right, blocks(), launches_);
        return error == cudaSuccess && right == blocks();
    }

    unsigned* counts = nullptr;
    Micros firstHeavy = ~Micros{0};

private:
    cudaError_t counted(cudaError_t error) {
        launches_ += error == cudaSuccess ? 1 : 0;
        return error;
    }

    const void* kernel_;
    dim3 grid_;
    Micros micros_;
    std::array<void*, 3> arguments_{&micros_, &counts, &firstHeavy};
    unsigned launches_ = 0;
};

void release(const Job& waiter) {
    *static_cast<volatile unsigned*>(waiter.counts) = ~0U;
}

/// One launch of that many milliseconds.
bool render(unsigned millis) {
    Job job(KERNEL(paint), dim3(kWave, millis / 5, 5), 1000);
    job.launch();
    return job.isRight();
}

bool rounds(unsigned count, Micros micros, bool waits) {
    Job job(KERNEL(paint), dim3(kWave), micros);
    for (unsigned round = 0; round < count; ++round) {
        job.launch();
        if (waits)
            cudaDeviceSynchronize();
    }
    return job.isRight();
}

bool uneven(const void* kernel, unsigned millis) {
    Job job(kernel, dim3(kWave, millis), 300);
    job.firstHeavy = job.blocks() * 9 / 10;
    job.launch();
    return job.isRight();
}

bool everyWay(unsigned millis) {
    Job job(KERNEL(paint), dim3(kWave + 1, millis), 1000);
    cudaFuncSetAttribute(KERNEL(paint), cudaFuncAttributeMaxDynamicSharedMemorySize, 60 << 10);
    job.launch(newStream(cudaStreamDefault), kThreads, 60 << 10);
    job.launchExtended();
    return job.isRight();
}

/// Its stream's wait has to cover the slow blocks of every part.
bool ownStream(cudaStream_t stream, unsigned millis) {
    Job job(KERNEL(paint), dim3(kWave, millis), 300);
    job.firstHeavy = job.blocks() * 99 / 100;
    job.launch(stream);
    return job.isRightAfter(cudaStreamSynchronize(stream));
}

/// It asks as fast as it can, so some query would fall between two parts.
bool queried(unsigned millis) {
    Job job(KERNEL(paint), dim3(kWave, millis), 1000);
    cudaStream_t stream = newStream();
    job.launch(stream);
    cudaError_t answer = cudaErrorNotReady;
    while (answer == cudaErrorNotReady)
        answer = cudaStreamQuery(stream);
    return job.isRightAfter(answer);
}

/// Steering's own thread has stopped by the time that this program asks.
bool queriedAtExit(unsigned millis) {
    static Job job(KERNEL(paint), dim3(kWave, millis), 1000);
    static cudaStream_t stream = newStream();
    std::atexit([] {
        cudaError_t answer = cudaErrorNotReady;
        while (answer == cudaErrorNotReady)
            answer = cudaStreamQuery(stream);
        if (!job.isRightAfter(answer))
            std::_Exit(1);
    });
    job.launch(stream);
    return true;
}

/// The kernel ends only once its launch has returned.
bool releasedByLauncher(cudaStream_t stream, unsigned millis) {
    constexpr Micros kGivesUp = 20'000'000;
    Job waiter(KERNEL(awaitHost), 1, kGivesUp);
    const auto began = std::chrono::steady_clock::now();
    waiter.launch(stream, 1);
    workOnCpu(Micros{1000} * millis);
    release(waiter);
    return cudaStreamSynchronize(stream) == cudaSuccess && waiter.counts[1] == 1 &&
           std::chrono::steady_clock::now() - began < std::chrono::microseconds(kGivesUp);
}

/// Steering has memory of its own by the time that the program asks for all there is.
bool allocatesAll(unsigned millis) {
    const auto freeBytes = [] {
        std::size_t free = 0;
        std::size_t total = 0;
        DRIVER(cuMemGetInfo, 3020)(&free, &total);
        return free;
    };
    // The driver keeps some for the code that it loads.
    const std::size_t driversShare = kWave > 16 ? 12 << 20 : 0;
    cudaDeviceSynchronize();
    const std::size_t atFirst = freeBytes();
    const bool isRight = render(millis);
    CUdeviceptr memory = 0;
    return isRight && DRIVER(cuMemAlloc, 3020)(&memory, atFirst - driversShare) == CUDA_SUCCESS &&
           DRIVER(cuMemFree, 3020)(memory) == CUDA_SUCCESS && render(millis);
}

/// The records of the first parts are held up behind that of a long kernel in another stream.
bool besideLongKernel(unsigned millis) {
    Job split(KERNEL(paint), dim3(kWave, millis), 1000);
    Job single(KERNEL(gather), 1, Micros{3000} * millis);
    cudaStream_t stream = newStream();
    split.launch(stream);
    cudaDeviceSynchronize();
    single.launch(newStream(), 1);
    split.launch(stream);
    return split.isRight() && single.isRight();
}

bool badLaunches(unsigned /*unused*/) {
    Job job(KERNEL(paint), dim3(kWave, 50), 1000);
    Job tall(KERNEL(paint), dim3(1, 70'000), 1);
    const bool refused = job.launch(nullptr, 2000) != cudaSuccess &&
                         job.launch(nullptr, kThreads, 1 << 20) != cudaSuccess && tall.launch() != cudaSuccess;
    job.launch();
    return refused && job.isRight() && tall.isRight();
}

bool repeated(unsigned launches) {
    Job job(KERNEL(paint), 4 * kWave, 250);
    for (unsigned launch = 0; launch < launches; ++launch)
        job.launch();
    return job.isRight();
}

bool longBlocks(unsigned millis) {
    Job job(KERNEL(paint), 4 * kWave, Micros{1000} * millis);
    job.launch();
    return job.isRight();
}

bool cooperative(unsigned millis) {
    Job job(KERNEL(paint), kWave / 2 + 1, Micros{1000} * millis);
    job.launchCooperative();
    return job.isRight();
}

bool polls(unsigned millis) {
    Job job(KERNEL(awaitHost), kWave, Micros{1000} * millis);
    job.launch();
    return cudaDeviceSynchronize() == cudaSuccess;
}

/// Captures on one stream while another is steered.
bool captured(unsigned millis) {
    Job inGraph(KERNEL(gather), dim3(kWave, millis), 1000);
    Job beside(KERNEL(paint), dim3(kWave, millis), 1000);
    cudaStream_t stream = newStream();
    cudaStream_t other = newStream();
    beside.launch(other);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    inGraph.launch(stream);
    beside.launch(other);
    if (cudaStreamEndCapture(stream, &graph) != cudaSuccess)
        return false;
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphLaunch(executable, stream);
    cudaStreamDestroy(other);
    return inGraph.isRight() && beside.isRight();
}

/// A second thread keeps launching into the stream of a long launch.
bool sharedStream(unsigned millis) {
    Job split(KERNEL(paint), dim3(kWave, millis), 1000);
    Job other(KERNEL(gather), 1, 10);
    std::atomic<bool> done = false;
    cudaStream_t stream = newStream(cudaStreamDefault);
    std::thread second([&] {
        for (int launch = 0; !done; ++launch, workOnCpu(1000)) {
            other.launch(launch % 2 == 0 ? stream : nullptr);
            // As a library does. It destroys nothing.
            CUcontext context = nullptr;
            DRIVER(cuDevicePrimaryCtxRetain, 7000)(&context, 0);
            DRIVER(cuDevicePrimaryCtxRelease, 11000)(0);
        }
    });
    workOnCpu(50'000);
    split.launch(stream);
    workOnCpu(50'000);
    done = true;
    second.join();
    return split.isRight() && other.isRight();
}

/// The argument makes every block heavy, as long as it is read before any has run.
bool changingArgument(unsigned waves) {
    Job job(KERNEL(gather), dim3(kWave, waves / 10), 100);
    job.takeFirstHeavyFromCounts();
    const auto began = std::chrono::steady_clock::now();
    job.launch();
    return job.isRight() && std::chrono::steady_clock::now() - began >= std::chrono::microseconds(2500 * (waves / 10));
}

/// A second thread stays ahead of the GPU, and records one event again and again, until the first one's waits return.
bool overtaken(unsigned /*unused*/) {
    Job job(KERNEL(gather), 1, 2000);
    cudaStream_t stream = newStream(cudaStreamDefault);
    cudaEvent_t event = newEvent(cudaEventDefault);
    std::atomic<int> launches = 0;
    std::atomic<bool> done = false;
    constexpr int kGivesUp = 10'000;
    job.launch(nullptr);
    std::thread second([&] {
        for (; !done && launches < kGivesUp; ++launches) {
            job.launch(stream);
            cudaEventRecord(event, stream);
        }
    });
    while (launches < 50)
        workOnCpu(1000);
    cudaEventSynchronize(event);
    cudaStreamSynchronize(nullptr);
    done = true;
    second.join();
    return launches < kGivesUp && job.isRight();
}

/// As a library times kernels that it has not timed before: behind one that waits until they are queued.
bool timedBehindDelay(unsigned /*unused*/) {
    constexpr Micros kGivesUp = 20'000'000;
    Job delay(KERNEL(awaitHost), 1, kGivesUp);
    Job warmUp(KERNEL(paint), 1, 1);
    Job timed(KERNEL(paint), 8, 100);
    warmUp.launch();
    cudaDeviceSynchronize();
    const auto began = std::chrono::steady_clock::now();
    delay.launch(nullptr, 1);
    for (int launch = 0; launch < 8; ++launch)
        timed.launch();
    release(delay);
    return timed.isRight() && std::chrono::steady_clock::now() - began < std::chrono::microseconds(kGivesUp);
}

/// The launches of one kernel on one grid, a letter for each: s is short, and L takes that many milliseconds. W is a
/// kernel of 700 ms that polls, C is one that cannot be split, and a full stop waits.
bool inTurn(const std::string& steps, unsigned millis) {
    Job whole(KERNEL(awaitHost), 1, 700'000);
    Job unsplittable(KERNEL(gather), 1, 700'000);
    Job job(KERNEL(paint), dim3(kWave, 500), 1);
    for (const char step : steps) {
        job.setBlockTime(step == 'L' ? Micros{2} * millis : 1);
        if (step == '.')
            cudaDeviceSynchronize();
        else if (step == 'W')
            whole.launch(nullptr, 1);
        else if (step == 'C')
            unsplittable.launchCooperative();
        else
            job.launch();
    }
    return job.isRight();
}

/// Its arguments change at every launch, and the last 60 take ten times as long.
bool turnsLong(const std::function<void()>& between) {
    Job job(KERNEL(paint), dim3(kWave, 10), 500);
    for (unsigned launch = 0; launch < 100; ++launch) {
        job.setBlockTime((launch < 40 ? 500 : 5000) + launch);
        job.launch();
        between();
    }
    return job.isRight();
}

bool turnsLongBesideOther(unsigned /*unused*/) {
    Job other(KERNEL(gather), 2, 26'000);
    return turnsLong([&] { other.launch(); });
}

/// A kernel waits for the last block of a later launch in another stream, and a third stream waits for that kernel.
bool acrossStreams(unsigned millis) {
    constexpr Micros kGivesUp = 10'000'000;
    Job warmUp(KERNEL(paint), kWave, 1);
    Job waiter(KERNEL(awaitHost), 1, kGivesUp);
    Job releaser(KERNEL(paint), dim3(kWave, millis), 1000);
    Job follower(KERNEL(paint), dim3(kWave, millis), 1000);
    const std::array streams{newStream(), newStream(), newStream()};
    cudaEvent_t released = newEvent(cudaEventDisableTiming);
    warmUp.launch();
    cudaDeviceSynchronize();
    waiter.counts = &releaser.counts[releaser.blocks() - 1];
    *waiter.counts = ~0U - 1;

    const auto began = std::chrono::steady_clock::now();
    waiter.launch(streams[0], 1);
    cudaEventRecord(released, streams[0]);
    cudaStreamWaitEvent(streams[1], released, 0);
    follower.launch(streams[1]);
    releaser.launch(streams[2]);
    const bool inTime =
        follower.isRight() && std::chrono::steady_clock::now() - began < std::chrono::microseconds(kGivesUp);
    *waiter.counts -= ~0U - 1;
    return inTime && releaser.isRight();
}

/// A kernel waits until the host has made that many launches behind it, and as many beside it.
bool handshake(unsigned launches) {
    constexpr Micros kGivesUp = 20'000'000;
    Job waiter(KERNEL(awaitHost), 1, kGivesUp);
    Job behind(KERNEL(paint), dim3(kWave, 20), 100);
    Job beside(KERNEL(gather), 1, 1000);
    cudaStream_t stream = newStream();
    cudaStream_t other = newStream();
    // Loading a kernel would wait for the one that is waiting.
    behind.launch(stream);
    beside.launch(other);
    cudaDeviceSynchronize();

    const auto began = std::chrono::steady_clock::now();
    waiter.launch(stream, 1);
    for (unsigned launch = 0; launch < launches; ++launch) {
        behind.launch(stream);
        beside.launch(other);
    }
    release(waiter);
    const bool inTime = std::chrono::steady_clock::now() - began < std::chrono::microseconds(kGivesUp);
    return inTime && behind.isRight() && beside.isRight();
}

} // namespace

int main(int argc, char** argv) {
    const std::map<std::string, bool (*)(unsigned)> programs{
        {"render", render},
        {"ping", [](unsigned count) { return rounds(count, 2000, true); }},
        {"flood", [](unsigned count) { return rounds(count, 100, false); }},
        {"uneven", [](unsigned millis) { return uneven(KERNEL(paint), millis); }},
        {"uneven-with-loop", [](unsigned millis) { return uneven(KERNEL(gather), millis); }},
        {"every-way", everyWay},
        {"own-stream", [](unsigned millis) { return ownStream(newStream(), millis); }},
        {"per-thread-stream", [](unsigned millis) { return ownStream(cudaStreamPerThread, millis); }},
        {"queried", queried},
        {"queried-at-exit", queriedAtExit},
        {"released", [](unsigned millis) { return releasedByLauncher(newStream(), millis); }},
        {"released-per-thread", [](unsigned millis) { return releasedByLauncher(cudaStreamPerThread, millis); }},
        {"allocates-all", allocatesAll},
        {"beside-long-kernel", besideLongKernel},
        {"bad-launches", badLaunches},
        {"repeated", repeated},
        {"long-blocks", longBlocks},
        {"cooperative", cooperative},
        {"polls", polls},
        {"captured", captured},
        {"shared-stream", sharedStream},
        {"changing-argument", changingArgument},
        {"overtaken", overtaken},
        {"timed-behind-delay", timedBehindDelay},
        {"turns-long", [](unsigned /*unused*/) { return turnsLong([] {}); }},
        {"turns-long-awaited", [](unsigned /*unused*/) { return turnsLong(cudaDeviceSynchronize); }},
        {"turns-long-beside-other", turnsLongBesideOther},
        {"across-streams", acrossStreams},
        {"handshake", handshake},
    };
    const std::string name = argc > 1 ? argv[1] : "";
    const auto program = programs.find(name);
    const bool isSteps = !name.empty() && name.find_first_not_of("sLWC.") == std::string::npos;
    if (program == programs.end() && !isSteps)
        return 2;
    const unsigned number = argc > 2 ? static_cast<unsigned>(std::stoul(argv[2])) : 300;
    const bool right = program != programs.end() ? program->second(number) : inTurn(name, number);
    // For a program that a shortcut started, whose exit code no one sees.
    if (std::FILE* file = argc > 3 && right ? std::fopen(argv[3], "w") : nullptr)
        std::fclose(file);
    return right ? 0 : 1;
}
