#include "core/sim/sim_pc.hpp"

namespace qs {
namespace {

SimPc*& currentPc() {
    static SimPc* pc = nullptr;
    return pc;
}

} // namespace

SimPc::SimPc(Profile profile, SimClock& clock) : profile_(std::move(profile)), clock_(clock), gpu_(profile_, clock) {
    currentPc() = this;
}

SimPc::~SimPc() {
    currentPc() = nullptr;
}

SimPc& SimPc::current() {
    return *currentPc();
}

CUresult SimPc::passUntil(const std::function<bool(SimGpu&)>& done, bool busy) {
    for (;;) {
        CUresult error = CUDA_SUCCESS;
        const auto next = withGpu([&](SimGpu& gpu) {
            error = gpu.stickyError();
            if (error != CUDA_SUCCESS || done(gpu))
                return std::optional<Nanos>();
            gpu.flushAll();
            return std::optional(gpu.nextEvent());
        });
        if (!next)
            return error;
        clock_.passUntil(std::min(*next, clock_.time() + 1ms), busy);
    }
}

CUresult SimPc::submit(SimStream& stream, std::span<const SimOp> ops) {
    if (stream.capture) {
        stream.capture->insert(stream.capture->end(), ops.begin(), ops.end());
        return CUDA_SUCCESS;
    }
    // A launch on a full queue spins, whatever the context's flag.
    const CUresult result = passUntil([&](SimGpu& gpu) { return gpu.hasRoom(stream); }, true);
    spend(withGpu([&](SimGpu& gpu) { return gpu.card().jittered(profile_.launch, 0.1); }) + 20ns * (ops.size() - 1));
    if (result == CUDA_SUCCESS)
        withGpu([&](SimGpu& gpu) { gpu.submit(stream, ops); });
    return result;
}

CUresult SimPc::query(SimStream& stream, std::uint64_t ticket) {
    withGpu([&](SimGpu& gpu) { gpu.flush(stream); });
    spend(profile_.launch / 4);
    return withGpu([&](SimGpu& gpu) {
        return gpu.stickyError() != CUDA_SUCCESS ? gpu.stickyError()
               : stream.completed >= ticket      ? CUDA_SUCCESS
                                                 : CUDA_ERROR_NOT_READY;
    });
}

CUresult SimPc::wait(const std::function<bool(SimGpu&)>& done, bool blocking) {
    const Nanos begin = clock_.time();
    const CUresult result = passUntil(done, !blocking);
    const Nanos waited = clock_.time() - begin;
    if (waited == 0ns)
        spend(profile_.launch / 4);
    else if (blocking)
        wakeUp(profile_.blockingWake, waited);
    else
        spend(alongCurve(profile_.spinWake, waited) + (contextFlags == CU_CTX_SCHED_YIELD ? contention() : 0ns));
    return result;
}

void SimPc::wakeUp(const WaitCurve& curve, Nanos waited) {
    const Nanos delay = withGpu([&](SimGpu& gpu) { return gpu.card().jittered(alongCurve(curve, waited), 0.15); });
    clock_.passUntil(clock_.time() + delay + contention(), false);
    clock_.chargeCpu(std::min(alongCurve(profile_.blockingCpu, waited), waited + delay));
}

Nanos SimPc::contention() {
    return competingThreads < profile_.cores ? 0ns
                                             : withGpu([](SimGpu& gpu) { return gpu.card().jittered(1500us, 1); });
}

} // namespace qs
