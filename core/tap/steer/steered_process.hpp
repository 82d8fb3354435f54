#pragma once

#include "core/scheduler/scheduler.hpp"
#include "core/tap/steer/contexts.hpp"
#include "core/tap/steer/part_launcher.hpp"

#include <unordered_map>

namespace qs::tap {

using Lock = std::unique_lock<std::mutex>;

/// A call, with what the scheduler's questions about its launch need.
struct LaunchingCall : scheduler::OpenCall {
    std::shared_ptr<KernelCopy> kernel{};
    std::optional<AskedLaunch> asked{};
    bool hasPrepared = false;
};

/// All that steering knows of the program, and the scheduler's view of the real GPU. Everything here wants the lock. No
/// call that can wait for the GPU is made while that is held.
class SteeredProcess final : public scheduler::Gpu {
public:
    [[nodiscard]] Lock lock() { return Lock(mutex_); }

    Context& context(CUcontext handle);
    /// Null if steering has not met it, or has forgotten it.
    Context* findContext(CUcontext handle);
    /// Null if steering has not met the device's primary context, or has forgotten it.
    [[nodiscard]] CUcontext primaryContextOf(CUdevice device) const;
    const std::shared_ptr<KernelCopy>& kernel(CUcontext context, CUfunction launched);

    /// Takes memory for the launch that the scheduler has just allowed. Null if its parts cannot be launched after all.
    PartLauncher* beginLaunch(LaunchingCall& call);
    PartLauncher& launcherOf(scheduler::LaunchId launch) { return launchers_.at(launch); }

    /// Call it after the context has been destroyed.
    void forgetContext(CUcontext handle);
    /// After a module or library has been unloaded. Gives the kernels whose copies are to be unloaded too.
    std::vector<std::shared_ptr<KernelCopy>> forgetKernels(const void* loadedAs);

    scheduler::StreamFacts factsOfStream(const scheduler::Call& call) override;
    scheduler::StreamState stateOf(scheduler::StreamId stream, scheduler::ContextId context) override;
    bool isReached(scheduler::EventHandle event, scheduler::ContextId context) override;
    void releaseEvent(scheduler::EventHandle event, scheduler::ContextId context) override;
    scheduler::Readiness readinessFor(const scheduler::Call& launch) override;
    scheduler::PartState newestPartOf(scheduler::LaunchId launch) override;
    void setBudget(scheduler::LaunchId launch, std::optional<Nanos> budget) override;
    void noteEnd(scheduler::LaunchId launch, scheduler::LaunchEnd end) override;
    void releaseLaunch(scheduler::LaunchId launch) override { launchers_.erase(launch); }

    scheduler::Scheduler scheduler{*this};
    /// A launch ran as the program had asked, though steering had changed the call. No more are changed then.
    bool driverIgnoresChanges = false;

private:
    struct KernelKey {
        CUcontext context;
        CUfunction launched;

        bool operator==(const KernelKey&) const = default;
        std::size_t operator()(const KernelKey& key) const { return std::hash<CUfunction>()(key.launched); }
    };

    std::mutex mutex_;
    std::map<CUcontext, Context> contexts_;
    std::unordered_map<KernelKey, std::shared_ptr<KernelCopy>, KernelKey> kernels_;
    std::map<scheduler::LaunchId, PartLauncher> launchers_;
};

SteeredProcess& steeredProcess();

} // namespace qs::tap
