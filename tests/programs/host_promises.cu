// What the host does around its launches: threads, streams, gates and waits.

#include "tests/programs/promise_tools.hpp"

#include <set>

__global__ void store(volatile int* place, int value) {
    *place = value;
}

__global__ void addOne(int* count) {
    ++*count;
}

__global__ void awaitValue(const volatile int* flag, int* timeouts) {
    Micros waited = 0;
    for (; *flag == 0 && waited < kGiveUpMicros; waited += 20)
        passTime(20);
    if (waited >= kGiveUpMicros)
        atomicAdd(timeouts, 1);
}

__global__ void markBlocks(volatile char* marks) {
    passTime(2000);
    marks[blockIdx.x] = 1;
}

__global__ void markMultiprocessors(unsigned* marks) {
    unsigned number = 0;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
    passTime(200);
    marks[number] = 1;
}

namespace {

/// A kernel that runs until the host lets it go. It has already proved short.
struct Service {
    explicit Service(cudaStream_t stream = nullptr) {
        for (int launch = 0; launch < 6; ++launch) {
            *flag = 1;
            awaitValue<<<1, 1, 0, stream>>>(flag, timeouts);
            store<<<1, 1, 0, stream>>>(flag, 0);
            busy<<<1, 1, 0, stream>>>(1);
            finishAll();
        }
    }
    void start(cudaStream_t stream) const { awaitValue<<<1, 1, 0, stream>>>(flag, timeouts); }
    void stop() const {
        *flag = 1;
        finishAll();
        printHash("timeouts", timeouts);
    }

    volatile int* flag = mapped<int>();
    int* timeouts = zeroed<int>();
};

/// A host function that holds its stream.
struct Gate {
    void putIn(cudaStream_t stream) {
        const auto hold = [](void* self) {
            if (!comesTrue([&] { return static_cast<Gate*>(self)->isOpen.load(); }))
                std::puts("the gate gave up");
        };
        REQUIRE(cudaLaunchHostFunc(stream, hold, this));
    }

    std::atomic<bool> isOpen = false;
};

/// While one thread waits, another starts a service that runs until that wait has returned.
void lateService(bool waitsForDevice) {
    cudaStream_t stream = newStream();
    cudaStream_t others = waitsForDevice ? newStream() : stream;
    const Service service;
    busy<<<1, 1, 0, stream>>>(350'000);
    std::thread other([&] {
        workOnCpu(120'000);
        service.start(others);
    });
    REQUIRE(waitsForDevice ? cudaDeviceSynchronize() : cudaStreamSynchronize(stream));
    *service.flag = 1;
    other.join();
    service.stop();
}

/// While one thread reads a value back, another queues the next. A cooperative launch in front cannot be paused.
void lateStore(bool isPausable) {
    int* value = zeroed<int>();
    Micros micros = 350'000;
    void* arguments[] = {&micros};
    for (int launch = 0; launch < 6; ++launch, finishAll())
        store<<<1, 1>>>(value, 1 + launch % 2);
    REQUIRE(isPausable ? cudaLaunchKernel(busy, 1, 1, arguments) : cudaLaunchCooperativeKernel(busy, 1, 1, arguments));
    std::thread other([&] {
        workOnCpu(120'000);
        store<<<1, 1>>>(value, 1);
    });
    printHash("read", value);
    other.join();
}

void gateInDestroyedStream() {
    const LongLaunch job(150);
    job.warmUp();
    cudaStream_t temporary = newStream();
    cudaStream_t stream = newStream();
    cudaEvent_t opened = newEvent();
    Gate gate;
    gate.putIn(temporary);
    REQUIRE(cudaEventRecord(opened, temporary));
    REQUIRE(cudaStreamDestroy(temporary));
    REQUIRE(cudaStreamWaitEvent(stream, opened));
    job.launch(stream);
    gate.isOpen = true;
    job.print();
}

/// Each frame's launches are queued behind a wait for its input.
void framesBehindDoorbell(int launches, unsigned millis, int frames) {
    const LongLaunch job(millis);
    job.warmUp();
    cudaStream_t stream = newStream();
    volatile int* bell = mapped<int>();
    std::atomic<int> ended = 0;
    std::thread rescuer([&] {
        for (int frame = 1; frame <= frames; ++frame)
            if (!comesTrue([&] { return ended >= frame; }))
                *bell = frame, std::puts("a frame gave up");
    });
    for (int frame = 1; frame <= frames; ended = frame++) {
        const auto address = reinterpret_cast<CUdeviceptr>(bell);
        REQUIRE(DRIVER(cuStreamWaitValue32, 11070)(stream, address, frame, CU_STREAM_WAIT_VALUE_GEQ));
        for (int launch = 0; launch < launches; ++launch)
            job.launch(stream);
        *bell = frame;
        REQUIRE(cudaStreamSynchronize(stream));
    }
    rescuer.join();
    job.print();
}

/// Freeing memory from a pool waits for nothing.
void freesBesideService() {
    const Service service;
    cudaStream_t stream = newStream();
    cudaMemPool_t pool = nullptr;
    Micros keepsAll = ~Micros{0};
    REQUIRE(cudaDeviceGetDefaultMemPool(&pool, 0));
    REQUIRE(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keepsAll));
    for (int request = 0; request < 8; ++request) {
        int* buffer = nullptr;
        REQUIRE(cudaMallocAsync(&buffer, sizeof(int), stream));
        store<<<1, 1, 0, stream>>>(buffer, request);
        REQUIRE(cudaStreamSynchronize(stream));
        REQUIRE(cudaFree(buffer));
        if (request == 0)
            service.start(newStream());
    }
    service.stop();
}

void consumerBeforeProducer() {
    cudaStream_t first = newStream();
    cudaStream_t second = newStream();
    const Service service;
    service.start(first);
    store<<<1, 1, 0, second>>>(service.flag, 1);
    finishAll();
    service.stop();
}

/// The gate opens only once the launch before it has ended, so no part may be queued behind it.
void gateAfterLongLaunch() {
    const LongLaunch job(300);
    cudaStream_t first = newStream();
    cudaStream_t second = newStream();
    Gate gate;
    job.launch(first);
    gate.putIn(second);
    REQUIRE(cudaStreamSynchronize(first));
    gate.isOpen = true;
    job.print();
}

void longLaunchBesideService() {
    const LongLaunch job(250);
    job.warmUp();
    const Service service;
    cudaStream_t stream = newStream();
    std::atomic<bool> hasStarted = false;
    std::thread other([&] {
        service.start(cudaStreamPerThread);
        hasStarted = true;
        cudaStreamSynchronize(cudaStreamPerThread);
    });
    comesTrue([&] { return hasStarted.load(); });
    job.launch(stream);
    REQUIRE(cudaStreamSynchronize(stream));
    service.stop();
    other.join();
    job.print();
}

/// The queue has 1,021 slots. The kernel in front has never run before.
void nearlyFullQueue() {
    volatile int* flag = mapped<int>();
    int* counts = zeroed<int>(2);
    cudaStream_t stream = newStream();
    addOne<<<1, 1, 0, stream>>>(counts);
    finishAll();
    awaitValue<<<1, 1, 0, stream>>>(flag, counts + 1);
    for (int launch = 0; launch < 1018; ++launch)
        addOne<<<1, 1, 0, stream>>>(counts);
    *flag = 1;
    finishAll();
    printHash("count and timeouts", counts, 2);
}

/// The background job leaves most of the GPU free.
void urgentKernels(bool isBackgroundAwaited) {
    int least = 0;
    int greatest = 0;
    cudaStream_t urgent = nullptr;
    REQUIRE(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    REQUIRE(cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, greatest));
    int* count = zeroed<int>();
    addOne<<<1, 1, 0, urgent>>>(count);
    busy<<<16, 64, 0, newStream()>>>(600'000);
    std::thread other([&] { isBackgroundAwaited ? finishAll() : void(); });
    int late = 0;
    for (int launch = 0; launch < 10; ++launch) {
        workOnCpu(5000);
        const Micros began = hostMicros();
        addOne<<<1, 1, 0, urgent>>>(count);
        REQUIRE(cudaStreamSynchronize(urgent));
        late += hostMicros() - began > 250'000 ? 1 : 0;
    }
    other.join();
    finishAll();
    std::printf("late %d\n", late);
}

/// The thread that launches draws the bar, and asks the stream whether that is all.
void progressBar() {
    const unsigned blocks = wave() * 400;
    volatile char* marks = mapped<char>(blocks);
    markBlocks<<<blocks, kThreads>>>(marks);
    std::set<unsigned> thirds;
    for (bool isIdle = false; !isIdle;) {
        isIdle = cudaStreamQuery(nullptr) == cudaSuccess;
        unsigned done = 0;
        for (unsigned block = 0; block < blocks; ++block)
            done += marks[block];
        thirds.insert(3 * done / blocks);
    }
    for (const unsigned third : thirds)
        std::printf("%u thirds\n", third);
}

void greenContext() {
    constexpr unsigned kMostMultiprocessors = 512;
    unsigned* marks = zeroed<unsigned>(kMostMultiprocessors);
    CUdevResource whole{};
    CUdevResource part{};
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    CUgreenCtx green = nullptr;
    CUstream stream = nullptr;
    REQUIRE(DRIVER(cuDeviceGetDevResource, 12040)(0, &whole, CU_DEV_RESOURCE_TYPE_SM));
    REQUIRE(DRIVER(cuDevSmResourceSplitByCount, 12040)(&part, &parts, &whole, nullptr, 0, 8));
    REQUIRE(DRIVER(cuDevResourceGenerateDesc, 12040)(&description, &part, 1));
    REQUIRE(DRIVER(cuGreenCtxCreate, 12040)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    REQUIRE(DRIVER(cuGreenCtxStreamCreate, 12050)(&stream, green, CU_STREAM_NON_BLOCKING, 0));
    markMultiprocessors<<<24'000, kThreads, 0, stream>>>(marks);
    REQUIRE(cudaStreamSynchronize(stream));
    printHash("multiprocessors", marks, kMostMultiprocessors);
}

void capturesThenReset() {
    for (int round = 0; round < 2; ++round) {
        const LongLaunch job(40);
        int* count = zeroed<int>();
        cudaStream_t captured = newStream();
        cudaStream_t stream = newStream();
        std::thread other([&] {
            for (int replay = 0; replay < 30; ++replay) {
                cudaGraph_t graph = nullptr;
                cudaGraphExec_t executable = nullptr;
                REQUIRE(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
                addOne<<<1, 1, 0, captured>>>(count);
                workOnCpu(3000);
                REQUIRE(cudaStreamEndCapture(captured, &graph));
                REQUIRE(cudaGraphInstantiate(&executable, graph, 0));
                REQUIRE(cudaGraphLaunch(executable, captured));
            }
        });
        for (int launch = 0; launch < 3; ++launch)
            job.launch(stream);
        other.join();
        job.print();
        printHash("replays", count);
        REQUIRE(cudaDeviceReset());
    }
}

/// A second stream joins the capture and is never joined back.
void captureThatEndsBadly() {
    const LongLaunch job(150);
    cudaStream_t origin = newStream();
    cudaStream_t forked = newStream();
    cudaEvent_t fork = newEvent();
    cudaGraph_t graph = nullptr;
    job.launch(origin);
    REQUIRE(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
    REQUIRE(cudaEventRecord(fork, origin));
    REQUIRE(cudaStreamWaitEvent(forked, fork));
    job.launch(forked);
    std::printf("ended with %d\n", cudaStreamEndCapture(origin, &graph));
    cudaGetLastError();
    job.launch(origin);
    job.print();
}

/// What follows a launch in each of the ways that CUDA orders work.
void followers() {
    const LongLaunch job(120);
    cudaStream_t blocking = newStream(cudaStreamDefault);
    cudaStream_t other = newStream();
    cudaEvent_t event = newEvent(cudaEventDefault);
    job.launch(nullptr);
    job.launch(blocking);
    REQUIRE(cudaEventRecord(event, blocking));
    REQUIRE(cudaStreamWaitEvent(other, event));
    job.launch(other);
    REQUIRE(cudaStreamDestroy(other));
    job.print();
}

/// The memory goes back to its pool, and on to the next allocation, only once the launch has ended.
void freedUnderLaunch() {
    cudaStream_t stream = newStream();
    const unsigned blocks = wave() * 150;
    unsigned* counts = nullptr;
    for (const Micros micros : {1000, 1}) {
        if (counts != nullptr)
            REQUIRE(cudaFreeAsync(counts, stream));
        REQUIRE(cudaMallocAsync(&counts, blocks * sizeof(unsigned), stream));
        REQUIRE(cudaMemsetAsync(counts, 0, blocks * sizeof(unsigned), stream));
        countBlocks<<<blocks, kThreads, 0, stream>>>(counts, micros);
    }
    finishAll();
    printHash("counts", counts, blocks);
}

/// Each thread ends with its launch unfinished. In one stream they add to the same counts, as only its order allows.
void threadsThatEnd(cudaStream_t stream) {
    std::vector<LongLaunch> jobs;
    for (int job = 0; job < (stream == cudaStreamPerThread ? 4 : 1); ++job)
        jobs.emplace_back(60);
    std::vector<std::thread> threads;
    for (std::size_t thread = 0; thread < 4; ++thread)
        threads.emplace_back([&, thread] { jobs[thread % jobs.size()].launch(stream); });
    for (std::thread& thread : threads)
        thread.join();
    for (const LongLaunch& job : jobs)
        job.print();
}

/// The wait comes from an exit handler that runs after steering's own.
void waitAtExit() {
    static const LongLaunch job(300);
    std::atexit([] { job.print(); });
    job.launch();
}

} // namespace

int main(int argc, char** argv) {
    if (argc > 1 && std::strstr(argv[1], "one-connection") != nullptr)
        setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 1);
    if (argc > 1 && std::strstr(argv[1], "launch-blocking") != nullptr)
        setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    return runProgram(argc, argv,
                      {{"late-service-and-device-wait", [] { lateService(true); }},
                       {"late-service-and-stream-wait", [] { lateService(false); }},
                       {"late-store", [] { lateStore(true); }},
                       {"late-store-behind-whole-kernel", [] { lateStore(false); }},
                       {"gate-in-destroyed-stream", gateInDestroyedStream},
                       {"doorbell", [] { framesBehindDoorbell(1, 130, 5); }},
                       {"doorbell-with-many-launches", [] { framesBehindDoorbell(5, 2, 60); }},
                       {"frees-beside-service", freesBesideService},
                       {"consumer-on-one-connection", consumerBeforeProducer},
                       {"gate-on-one-connection", gateAfterLongLaunch},
                       {"launch-beside-service", longLaunchBesideService},
                       {"nearly-full-queue", nearlyFullQueue},
                       {"urgent", [] { urgentKernels(false); }},
                       {"urgent-beside-device-wait", [] { urgentKernels(true); }},
                       {"progress-bar", progressBar},
                       {"green-context", greenContext},
                       {"captures-then-reset", capturesThenReset},
                       {"capture-that-ends-badly", captureThatEndsBadly},
                       {"followers", followers},
                       {"followers-with-launch-blocking", followers},
                       {"freed-under-launch", freedUnderLaunch},
                       {"threads-in-one-stream", [] { threadsThatEnd(nullptr); }},
                       {"threads-in-their-own-streams", [] { threadsThatEnd(cudaStreamPerThread); }},
                       {"wait-at-exit", waitAtExit},
                       {"exit-under-launch", [] { LongLaunch(300).launch(); }}});
}
