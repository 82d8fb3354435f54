#include "core/analysis/findings/cures.hpp"

namespace qs::cures {

const char* Code::in(Framework framework) const {
    if (framework == Framework::PyTorch && torch != nullptr)
        return torch;
    if (framework == Framework::Jax && jax != nullptr)
        return jax;
    return framework == Framework::Cuda || python == nullptr ? cuda : python;
}

const Code kPacedLoop{
    .cuda = R"(#include <queuescope/paced_loop.hpp>

// The kernel does `count` items, from `first` on.
__global__ void work(uint64_t first, uint64_t count /* , its own parameters */) {
    const uint64_t index = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (index < count) {
        // The work on item first + index.
    }
}

// Launches of about 10 ms on any GPU, two in flight.
void workInChunks(uint64_t items, int threads) {
    queuescope::runPaced(work, threads, items, [&](uint64_t first, uint64_t count) {
        work<<<(count + threads - 1) / threads, threads>>>(first, count);
    });
})",
    .python = R"(import time

def in_paced_slices(process, items):
    """Slices of about 10 ms on any GPU. Your process(first, count) ends with a wait."""
    first, count = 0, 1
    while first < items:
        began = time.perf_counter()
        process(first, min(count, items - first))
        first += count
        count = max(1, int(count * min(2, 0.010 / (time.perf_counter() - began)))))",
};

const Code kTwoGroups{
    .cuda = R"(// Two groups in flight: the GPU stays busy while the thread sleeps.
// Call afterLaunch in place of a wait, after every launch into the stream.
struct TwoGroups {
    cudaEvent_t done[2];
    size_t launches = 0;

    TwoGroups() {
        for (cudaEvent_t& event : done)
            cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming);
    }
    ~TwoGroups() {
        for (cudaEvent_t event : done)
            cudaEventDestroy(event);
    }
    void afterLaunch(cudaStream_t stream) {
        if (++launches % groupSize != 0)
            return;
        cudaEventRecord(done[launches / groupSize % 2], stream);
        cudaEventSynchronize(done[1 - launches / groupSize % 2]); // The group before.
    }
};)",
    .python = R"(import cupy

pending = []

def after_group():
    """Two groups in flight: the GPU stays busy while the thread sleeps."""
    pending.append(cupy.cuda.Event(block=True))
    pending[-1].record()
    if len(pending) == 2:
        pending.pop(0).synchronize()  # Read the results of the group before only here.)",
    .torch = R"(import torch

pending = []

def after_group():
    """Two groups in flight: the GPU stays busy while the thread sleeps."""
    pending.append(torch.cuda.Event(blocking=True))
    pending[-1].record()
    if len(pending) == 2:
        pending.pop(0).synchronize()  # Read the results of the group before only here.)",
    .jax = R"(pending = []

def after_group(newest_result):
    """Two groups in flight: the GPU stays busy while the thread waits."""
    pending.append(newest_result)
    if len(pending) == 2:
        pending.pop(0).block_until_ready()  # Read the results of the group before only here.)",
};

const Code kBoundedLoop{
    .cuda = R"(// Bound every loop whose end depends on the data or on another thread.
// Your step() does one turn of it, and says whether that was the last.
template <class Step>
__device__ void boundedLoop(Step step, int mostTurns, int item, int* stuckItem) {
    for (int turn = 0; turn < mostTurns; ++turn)
        if (step())
            return;
    atomicExch(stuckItem, item); // The host reads this, and reports the item.
})",
    .python = R"(import time

def inputs_that_stall(step, batches, usual_seconds):
    """Your step(batch) ends with a wait for the GPU."""
    for batch in batches:
        began = time.perf_counter()
        step(batch)
        if time.perf_counter() - began > 20 * usual_seconds:
            yield batch)",
};

const Code kFlush{
    .cuda = R"(// Call this after a launch, before the CPU turns to other work.
void sendBatch(cudaStream_t stream) {
    cudaStreamQuery(stream); // cudaEventQuery(0) only returns an error.
})",
    .python = R"(import cupy

# After a launch, before the CPU turns to other work. It prompts the driver to send its batch.
cupy.cuda.get_current_stream().done)",
    .torch = R"(import torch

# After a launch, before the CPU turns to other work. It prompts the driver to send its batch.
torch.cuda.current_stream().query())",
    .jax = R"(def send_batch(newest_result):
    """Call this before the CPU turns to other work."""
    newest_result.is_ready())",
};

namespace {

constexpr const char* kPythonSleeps = R"(# Before the first use of the GPU: let every wait sleep, hidden ones too.
import ctypes, os
driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
driver.cuInit(0)
driver.cuDevicePrimaryCtxSetFlags_v2(0, 4)  # GPU 0, CU_CTX_SCHED_BLOCKING_SYNC)";

constexpr const char* kSleepUntilDone =
    R"(// Call this in front of a copy that would wait, or in place of a loop of queries.
void sleepUntilDone(cudaStream_t stream) {
    cudaEvent_t done;
    cudaEventCreateWithFlags(&done, cudaEventBlockingSync | cudaEventDisableTiming);
    cudaEventRecord(done, stream);
    cudaEventSynchronize(done);
    cudaEventDestroy(done);
})";

} // namespace

const Code kBlockingWait{
    .cuda = R"(// Call this first. Device and stream waits then sleep.
void letWaitsSleep() {
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
}

// A wait on a plain event still spins, so make events with this.
cudaEvent_t sleepingEvent() {
    cudaEvent_t event;
    cudaEventCreateWithFlags(&event, cudaEventBlockingSync);
    return event;
})",
    .python = kPythonSleeps,
};

const Code kSleepBeforeCopy{.cuda = kSleepUntilDone, .python = kPythonSleeps};

const Code kKeepBuffers{
    .cuda = R"(// Allocate once, before the loop. Or let the stream order it, which does not wait:
template <class Launch>
void withBuffer(size_t bytes, cudaStream_t stream, Launch launch) {
    void* buffer;
    cudaMallocAsync(&buffer, bytes, stream);
    launch(buffer);
    cudaFreeAsync(buffer, stream);
})",
    .python = R"(def run_steps(step, batches, buffer):
    """Allocate the buffer once, before the loop, and leave the memory pool alone inside it."""
    for batch in batches:
        step(batch, out=buffer))",
    .torch = R"(def run_steps(step, batches):
    for batch in batches:
        step(batch)  # No torch.cuda.empty_cache() here: it frees memory, which waits.)",
};

const Code kSleepOnEvent{
    .cuda = kSleepUntilDone,
    .python = R"(import cupy

done = cupy.cuda.Event(block=True)
done.record()
done.synchronize()  # Sleeps, in place of the loop.)",
    .torch = R"(import torch

done = torch.cuda.Event(blocking=True)
done.record()
done.synchronize()  # Sleeps, in place of the loop.)",
    .jax = R"(import time

def sleep_until_ready(result):
    while not result.is_ready():
        time.sleep(0.001))",
};

const Code kPinMemory{
    .cuda = R"(// Pinned memory is copied at the bus's full speed, and beside other streams' kernels.
// Allocate the host's buffer once with this, and copy with cudaMemcpyAsync.
void* allocatePinned(size_t bytes) {
    void* host = nullptr;
    cudaMallocHost(&host, bytes);
    return host; // Free it with cudaFreeHost.
})",
    .python = R"(import cupyx

def host_buffer_for(device_array):
    """Pinned memory is copied at the bus's full speed, by device_array.set and .get."""
    return cupyx.empty_pinned(device_array.shape, device_array.dtype))",
    .torch = R"(def upload(host):
    """Pinned memory is copied at the bus's full speed. A DataLoader takes pin_memory=True."""
    return host.pin_memory().to("cuda", non_blocking=True))",
    .jax = R"(import jax

def upload_once(data):
    """Keep what this gives on the GPU between steps."""
    return jax.device_put(data))",
};

const Code kCopyLess{
    .cuda = R"(// Copy once, and keep the data on the GPU between steps.
template <class Step>
void runSteps(void* device, const void* host, size_t bytes, int steps, Step step) {
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    for (int index = 0; index < steps; ++index)
        step(device, index);
})",
    .python = R"(def run_steps(step, data_on_gpu, steps):
    """Copy once, before this, and keep the data on the GPU between steps."""
    for _ in range(steps):
        data_on_gpu = step(data_on_gpu)
    return data_on_gpu)",
};

const Code kGraph{
    .cuda = R"(// One call for all the kernels that your launchAll() puts into the stream.
template <class LaunchAll>
void replay(int rounds, cudaStream_t stream, LaunchAll launchAll) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    launchAll();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    for (int round = 0; round < rounds; ++round) {
        cudaGraphLaunch(executable, stream);
        cudaStreamSynchronize(stream); // Otherwise the rounds would pile up.
    }
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
})",
    .python = R"(import cupy

def replay(step, rounds):
    """One call for all of a step's kernels."""
    with cupy.cuda.Stream() as stream:
        stream.begin_capture()
        step()
        graph = stream.end_capture()
        for _ in range(rounds):
            graph.launch()
            stream.synchronize()  # Otherwise the rounds would pile up.)",
    .torch = R"(import torch

def as_one_graph(step):
    """Fuses small kernels, and replays each step as one graph."""
    return torch.compile(step, mode="reduce-overhead"))",
    .jax = R"(import jax

def as_one_call(step, steps):
    """One compiled call for the whole loop. Your step(index, state) gives the next state."""
    return jax.jit(lambda state: jax.lax.fori_loop(0, steps, step, state)))",
};

const Code kPrepareInParallel{
    .cuda = R"(#include <future>
#include <vector>

// The CPU's share sets the pace, so spread it over the cores.
template <class Prepare, class Launch>
void runBatches(int batches, Prepare prepare, Launch launch) {
    std::vector<std::future<decltype(prepare(0))>> prepared;
    for (int index = 0; index < batches; ++index)
        prepared.push_back(std::async(std::launch::async, prepare, index));
    for (auto& batch : prepared)
        launch(batch.get());
})",
    .python = R"(import concurrent.futures

def run_batches(batches, prepare, step):
    """The CPU's share sets the pace, so spread it over the cores."""
    with concurrent.futures.ProcessPoolExecutor() as pool:
        for batch in pool.map(prepare, range(batches)):
            step(batch))",
    .torch = R"(import torch

def loader_for(dataset, batch_size):
    """The CPU's share sets the pace, so spread it over the cores."""
    return torch.utils.data.DataLoader(dataset, batch_size, num_workers=8, pin_memory=True))",
};

const Code kShortHostFunction{
    .cuda = R"(#include <future>

// A host function holds its stream until it returns, so let it only wake another thread.
void signalWhenReached(cudaStream_t stream, std::promise<void>* ready) {
    const auto signal = [](void* its) { static_cast<std::promise<void>*>(its)->set_value(); };
    cudaLaunchHostFunc(stream, signal, ready);
})",
    .python = R"(import queue

results = queue.Queue()

def callback(result):
    """It holds its stream until it returns, so it only hands the work to another thread."""
    results.put(result))",
};

const Code kUnsetBlocking{
    .cuda = R"(#include <stdlib.h>

// Remove the variable from the environment, or call this before the first CUDA call.
void letLaunchesReturn() {
#ifdef _WIN32
    _putenv("CUDA_LAUNCH_BLOCKING=0");
#else
    unsetenv("CUDA_LAUNCH_BLOCKING");
#endif
})",
    .python = R"(import os

# Remove the variable from the environment, or do this before the first use of the GPU.
os.environ.pop("CUDA_LAUNCH_BLOCKING", None))",
};

const Code kResumable{
    .cuda = R"(// Keep each item's state in memory, and do only some of its steps in a launch.
__global__ void advance(int firstStep, int endStep /* , its own parameters */) {
    // Load the item's state, do those steps, and store it.
}

void advanceInParts(dim3 grid, dim3 threads, int steps, int stepsPerLaunch) {
    for (int first = 0; first < steps; first += stepsPerLaunch) {
        advance<<<grid, threads>>>(first, min(first + stepsPerLaunch, steps));
        cudaDeviceSynchronize();
    }
})",
};

} // namespace qs::cures
