#pragma once

#include "core/sim/sim_gpu.hpp"

#include <functional>
#include <mutex>

namespace qs {

/// A simulated GPU with what its driver's calls cost the host. CUDA's entry points carry no context of their
/// own, so a process has one of these at a time.
class SimPc {
public:
    SimPc(Profile profile, SimClock& clock);
    ~SimPc();
    SimPc(const SimPc&) = delete;
    SimPc& operator=(const SimPc&) = delete;

    static SimPc& current();

    [[nodiscard]] const Profile& profile() const { return profile_; }
    [[nodiscard]] SimClock& clock() const { return clock_; }

    /// Returns use(gpu), with the GPU brought up to date.
    template <class Use>
    decltype(auto) withGpu(Use use) {
        const std::scoped_lock lock(mutex_);
        gpu_.catchUp();
        return use(gpu_);
    }

    CUresult submit(SimStream& stream, std::span<const SimOp> ops);
    /// Sends the batches and answers whether `stream` has completed this many operations.
    CUresult query(SimStream& stream, std::uint64_t ticket);
    CUresult wait(const std::function<bool(SimGpu&)>& done, bool blocking);
    void spend(Nanos time) { clock_.passUntil(clock_.time() + time, true); }
    /// What it takes to get a sleeping thread going again.
    void wakeUp(const WaitCurve& curve, Nanos waited);
    /// Extra delay for a thread that has given up its core while all cores are taken.
    Nanos contention();

    unsigned contextFlags = 0;
    unsigned competingThreads = 0;
    std::function<Nanos()> userKernelCost;

private:
    CUresult passUntil(const std::function<bool(SimGpu&)>& done, bool busy);

    Profile profile_;
    SimClock& clock_;
    std::mutex mutex_;
    SimGpu gpu_;
};

/// The current SimPc's CUDA entry point of this name, or null.
void* findSimEntryPoint(const char* symbol, int version);

} // namespace qs
