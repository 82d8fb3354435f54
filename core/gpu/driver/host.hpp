#pragma once

#include "core/base/platform/reset_log.hpp"
#include "core/base/platform/system_facts.hpp"
#include "core/model/machine.hpp"
#include "core/model/timeline/launch.hpp"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace qs {

/// What NVML says of one GPU. An empty value is unknown.
struct GpuFacts {
    enum class DriverModel { Wddm, Tcc, Mcdm };

    std::optional<std::string> driverVersion;
    std::optional<DriverModel> driverModel;
    std::optional<bool> virtualGpu;
    std::optional<bool> displayAttached;
    std::optional<std::uint64_t> freeBytes;
    std::optional<std::uint64_t> totalBytes;
    std::optional<unsigned> otherProcesses;
    std::optional<unsigned> topClockMegahertz;
};

struct HostFacts {
    SystemFacts system;
    GpuFacts gpu;
    std::map<std::string, std::string> cudaEnvironment;
    Nanos shortSleep{}; ///< What a sleep of 1 ms really takes.
    unsigned queueLaunches = kUsualQueueLaunches;
    std::optional<Nanos> knownLimit; ///< The watchdog's limit, on a PC that reports it.
};

/// Background work that ends when this is destroyed.
class Task {
public:
    virtual ~Task() = default;
};

class Semaphore {
public:
    virtual ~Semaphore() = default;
    virtual void release() = 0;
    virtual bool acquireWithin(Nanos patience) = 0;
};

/// All that the engine needs of a PC besides CUDA. With Driver, one of the two seams that hide the simulator.
class Host {
public:
    virtual ~Host() = default;

    [[nodiscard]] virtual bool simulated() const = 0;

    virtual Nanos now() = 0;
    virtual Nanos suspended() = 0;
    virtual void sleep(Nanos time) = 0;
    /// Calls `done` without a break until it returns true or the time is up.
    virtual void spinUntil(Nanos patience, const std::function<bool()>& done) = 0;
    virtual std::unique_ptr<Semaphore> makeSemaphore() = 0;

    /// CPU time of the launching thread and the driver's threads. Tasks are left out.
    virtual std::optional<Nanos> cpuTime() = 0;

    virtual std::unique_ptr<Task> every(Nanos period, std::function<void()> work) = 0;
    virtual std::unique_ptr<Task> keepCoresBusy(unsigned threads) = 0;
    /// A total that grows with what those threads get done.
    virtual double competingRounds() = 0;

    // What a real PC finds out by running it, a simulated one has to be told.
    virtual void expectKernelCost(const std::function<Nanos()>& /*ofTheNextLaunch*/) {}
    virtual void expectNeighbour(std::optional<Nanos> /*chunk*/) {}

    /// Also chooses the GPU that sensors() reads.
    virtual HostFacts facts(const std::string& pciBusId, std::optional<std::uint64_t> adapter) = 0;
    virtual std::vector<Counter> sensors() = 0;
    virtual std::optional<ResetLog> resetLog() = 0;
};

} // namespace qs
