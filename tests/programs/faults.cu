// Ordinary CUDA programs with one fault each, and a healthy twin for each: faults NAME [healthy]. They know nothing of
// QueueScope. A comment "fault: NAME" marks the line that a finding should name. tests/support/fault_cases.cpp has the
// right answers.

#include "tests/programs/fault_tools.hpp"

#include <cstdio>
#include <map>
#include <string>
#include <vector>

constexpr int kRounds = 16;
constexpr Micros kLong = 25'000;
constexpr std::size_t kMebibyte = 1 << 20;

static void steadyLoop(cudaStream_t stream) {
    twoInFlight(kRounds, stream, [&](int) { LAUNCH(busy, stream, kLong); });
}

// A core is burnt.

static void uploadWait(bool healthy) {
    const Buffers data(kMebibyte);
    if (healthy)
        return twoInFlight(kRounds, nullptr, [&](int) {
            LAUNCH(busy, nullptr, kLong);
            cudaMemcpyAsync(data.device, data.pinned, data.bytes, cudaMemcpyHostToDevice, nullptr);
        });
    for (int round = 0; round < kRounds; ++round) {
        LAUNCH(busy, nullptr, kLong);
        cudaMemcpy(data.device, data.pageable, data.bytes, cudaMemcpyHostToDevice); // fault: upload-wait
    }
}

static void downloadWait(bool healthy) {
    const Buffers data(8);
    cudaStream_t stream = newStream(cudaStreamDefault);
    for (int round = 0; round < kRounds; ++round) {
        LAUNCH(busy, stream, kLong);
        if (healthy)
            sleepUntilDone(stream);
        cudaMemcpy(data.pageable, data.device, data.bytes, cudaMemcpyDeviceToHost); // fault: download-wait
    }
}

static void asyncWait(bool healthy) {
    const Buffers data(kMebibyte);
    cudaStream_t stream = newStream();
    twoInFlight(kRounds, stream, [&](int) {
        void* host = healthy ? data.pinned : data.pageable;
        LAUNCH(busy, stream, kLong);
        cudaMemcpyAsync(host, data.device, data.bytes, cudaMemcpyDeviceToHost, stream); // fault: async-wait
    });
}

static void freeWait(bool healthy) {
    cudaStream_t stream = newStream();
    if (healthy)
        return steadyLoop(stream);
    for (int round = 0; round < kRounds; ++round) {
        void* scratch = nullptr;
        cudaMalloc(&scratch, kMebibyte);
        LAUNCH(busy, stream, kLong);
        cudaFree(scratch); // fault: free-wait
    }
}

static void querySpin(bool healthy) {
    cudaStream_t stream = newStream();
    cudaEvent_t done = newEvent();
    for (int round = 0; round < kRounds; ++round) {
        LAUNCH(busy, stream, kLong);
        cudaEventRecord(done, stream);
        while (cudaEventQuery(done) == cudaErrorNotReady) // fault: query-spin
            if (healthy)
                workOnCpu(1000);
    }
}

static void roundRobin(bool healthy) {
    const std::array<cudaStream_t, 3> streams{newStream(), newStream(), newStream()};
    for (int round = 0; round < kRounds; ++round) {
        LAUNCH(busy, streams[round % 3], kLong);
        for (int ready = 0; ready < 3;) {
            ready = 0;
            for (cudaStream_t stream : streams)
                ready += cudaStreamQuery(stream) == cudaSuccess ? 1 : 0; // fault: round-robin
            if (healthy && ready < 3)
                workOnCpu(1000);
        }
    }
}

static void plainEvent(bool healthy) {
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    cudaEvent_t done = newEvent(healthy ? cudaEventBlockingSync : 0);
    for (int round = 0; round < kRounds; ++round) {
        LAUNCH(busy, nullptr, kLong);
        cudaEventRecord(done, nullptr);
        cudaEventSynchronize(done); // fault: plain-event
    }
}

static void oneThread(bool healthy) {
    std::vector<std::thread> sleepers;
    for (int thread = 0; thread < 5; ++thread)
        sleepers.emplace_back(steadyLoop, newStream());
    cudaStream_t stream = newStream();
    for (int round = 0; round < kRounds; ++round) {
        LAUNCH(busy, stream, kLong);
        if (healthy)
            sleepUntilDone(stream);
        cudaStreamSynchronize(stream); // fault: one-thread
    }
    for (std::thread& thread : sleepers)
        thread.join();
}

static void flood(bool healthy) {
    if (healthy)
        return twoInFlight(kRounds, nullptr, [](int) {
            for (int launch = 0; launch < 100; ++launch)
                LAUNCH(busy, nullptr, 200);
        });
    for (int launch = 0; launch < 3000; ++launch)
        LAUNCH(busy, nullptr, 200); // fault: flood
}

// The GPU does something else, or nothing.

static void copyBound(bool healthy) {
    const Buffers data(256 * kMebibyte);
    cudaStream_t stream = newStream();
    twoInFlight(healthy ? kRounds : 60, stream, [&](int round) {
        if (!healthy || round == 0)
            cudaMemcpyAsync(data.device, data.pinned, data.bytes, cudaMemcpyHostToDevice, stream); // fault: copy-bound
        LAUNCH(busy, stream, healthy ? kLong : 500);
    });
}

static void pageableCopies(bool healthy) {
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    const Buffers data(healthy ? kMebibyte : 256 * kMebibyte);
    for (int round = 0; round < kRounds; ++round) {
        cudaMemcpy(data.device, data.pageable, data.bytes, cudaMemcpyHostToDevice); // fault: pageable-copies
        LAUNCH(busy, nullptr, healthy ? kLong : 500);
    }
    sleepUntilDone(nullptr);
}

static void hostFunction(bool healthy) {
    static Micros micros = healthy ? 0 : kLong;
    const cudaHostFn_t function = [](void* time) { workOnCpu(*static_cast<Micros*>(time)); };
    cudaStream_t stream = newStream();
    twoInFlight(kRounds, stream, [&](int) {
        cudaLaunchHostFunc(stream, function, &micros); // fault: host-function
        LAUNCH(busy, stream, 10'000);
    });
}

static void hostBound(bool healthy) {
    twoInFlight(kRounds, nullptr, [&](int) {
        workOnCpu(healthy ? 1000 : kLong);
        LAUNCH(busy, nullptr, healthy ? kLong : 2000); // fault: host-bound
    });
}

static void takeTurns(bool healthy) {
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    twoInFlight(kRounds, nullptr, [&](int) {
        workOnCpu(20'000);
        LAUNCH(busy, nullptr, kLong);
        if (!healthy)
            cudaDeviceSynchronize(); // fault: take-turns
    });
}

// The watchdog is near.

static void wrongStream(bool healthy) {
    cudaStream_t stream = newStream();
    cudaStream_t idle = newStream();
    if (healthy)
        return twoInFlight(30, stream, [&](int) {
            for (int launch = 0; launch < 5; ++launch)
                LAUNCH(busy, stream, 2000);
        });
    for (int round = 0; round < 100; ++round) {
        LAUNCH(busy, stream, 2000); // fault: wrong-stream
        workOnCpu(2500);
        cudaStreamSynchronize(idle);
    }
}

static void sideStream(bool healthy) {
    cudaStream_t stream = newStream();
    cudaStream_t side = newStream();
    cudaEvent_t joined = newEvent();
    twoInFlight(60, stream, [&](int) {
        LAUNCH(step<1>, side, 4000); // fault: side-stream
        cudaEventRecord(joined, side);
        if (healthy)
            cudaStreamWaitEvent(stream, joined, 0);
        LAUNCH(busy, stream, 4500);
    });
    sleepUntilDone(side);
}

static void eightStreams(bool healthy) {
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    std::array<cudaStream_t, 8> streams{};
    for (cudaStream_t& stream : streams)
        stream = newStream();
    for (int launch = 0; launch < (healthy ? 800 : 20'000); ++launch) {
        LAUNCH(busy, streams[launch % 8], healthy ? 2500 : 20); // fault: eight-streams
        if (healthy && launch % 8 == 7)
            cudaDeviceSynchronize();
    }
}

static void graphCulprit(bool healthy) {
    cudaStream_t stream = newStream();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int node = 0; node < 50; ++node)
        LAUNCH(step<1>, stream, 1000);
    LAUNCH(step<2>, stream, healthy ? 1000 : 700'000);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphLaunch(executable, stream); // fault: graph-culprit
    sleepUntilDone(stream);
}

static void oneStall(bool healthy) {
    twoInFlight(40, nullptr, [&](int round) {
        LAUNCH(busy, nullptr, round == 30 && !healthy ? 600'000 : 10'000); // fault: one-stall
    });
}

static void growing(bool healthy) {
    // The twin's two phases are different jobs that share a kernel.
    twoInFlight(24, nullptr, [&](int round) {
        const Micros phase = round < 12 ? 8000 : 24'000;
        LAUNCH(busy, nullptr, healthy ? phase : 5000 + 1000 * round); // fault: growing
    });
}

// These are not faults, and have no twin.

static void overlap(bool /*healthy*/) {
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    for (cudaStream_t stream : {newStream(), newStream()})
        LAUNCH(busy, stream, 300'000);
}

static void ranges(bool /*healthy*/) {
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    const Buffers data(kMebibyte);
    const nvtxRangeId_t whole = nvtxRangeStartA("MarkedPicture.png");
    for (int round = 0; round < 4; ++round) {
        nvtxRangePushA("=forward");
        cudaMemsetAsync(data.device, 0, data.bytes, nullptr);
        LAUNCH(step<1>, nullptr, 10'000);
        nvtxRangePop();
        nvtxRangePushW(L"r\u00fcckw\u00e4rts");
        LAUNCH(step<2>, nullptr, 30'000); // fault: ranges
        cudaDeviceSynchronize();
        nvtxRangePop();
    }
    nvtxRangeEnd(whole);
}

#ifdef STAND_IN
static void unannounced(bool waits) {
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    cudaStream_t stream = newStream();
    for (int round = 0; round < 30; ++round) {
        standInLaunch("optixLaunch", 20'000, stream, false);
        if (waits)
            cudaStreamSynchronize(stream);
    }
}

/// More launches than the tap has room to remember.
static void endless(bool /*healthy*/) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStream_t stream = newStream();
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int node = 0; node < 1000; ++node)
        LAUNCH(busy, stream, 0);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    twoInFlight(1400, stream, [&](int) { cudaGraphLaunch(executable, stream); });
}

static void hang(bool /*healthy*/) {
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    for (int launch = 0; launch < 20; ++launch)
        LAUNCH(step<1>, nullptr, 1000);
    LAUNCH(step<2>, nullptr, 60'000'000);
}

static void hangUnannounced(bool /*healthy*/) {
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    standInLaunch("optixLaunch", 60'000'000, nullptr, false);
}
#endif

int main(int argc, char** argv) {
    const std::map<std::string, void (*)(bool)> programs{
        {"upload-wait", uploadWait},
        {"download-wait", downloadWait},
        {"async-wait", asyncWait},
        {"free-wait", freeWait},
        {"query-spin", querySpin},
        {"round-robin", roundRobin},
        {"plain-event", plainEvent},
        {"one-thread", oneThread},
        {"flood", flood},
        {"copy-bound", copyBound},
        {"pageable-copies", pageableCopies},
        {"host-function", hostFunction},
        {"host-bound", hostBound},
        {"take-turns", takeTurns},
        {"wrong-stream", wrongStream},
        {"side-stream", sideStream},
        {"eight-streams", eightStreams},
        {"graph-culprit", graphCulprit},
        {"one-stall", oneStall},
        {"growing", growing},
        {"overlap", overlap},
        {"ranges", ranges},
#ifdef STAND_IN
        {"unannounced", unannounced},
        {"endless", endless},
        {"hang", hang},
        {"hang-unannounced", hangUnannounced},
#endif
    };
    const auto program = programs.find(argc > 1 ? argv[1] : "");
    if (program == programs.end())
        return 2;
    // Start-up, as real programs have it: the kernels are loaded, and then the input.
    LAUNCH(busy, nullptr, 1);
    LAUNCH(step<1>, nullptr, 1);
    LAUNCH(step<2>, nullptr, 1);
    workOnCpu(300'000);

    program->second(argc > 2);
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
