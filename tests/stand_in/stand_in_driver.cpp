// The simulator as libcuda.so.1 or nvcuda.dll, in real time, so that the real loader, Host and threads can be tested
// without a GPU. STAND_IN_PROFILE chooses the PC, and STAND_IN_CUDA_VERSION the version that it claims.

#include "core/base/platform/clock.hpp"
#include "core/base/platform/process.hpp"
#include "core/sim/sim_pc.hpp"
#include "core/wire/tap_records.hpp"
#include "tests/stand_in/tracer.hpp"

#include <cstdlib>
#include <thread>

namespace qs {
namespace {

class RealTime final : public SimClock {
public:
    Nanos time() override { return monotonicNow() - origin_; }

    void passUntil(Nanos until, bool busy) override {
        if (!busy)
            preciseSleep(until - time());
        while (time() < until) {
        }
    }

    void chargeCpu(Nanos /*time*/) override {}

private:
    Nanos origin_ = monotonicNow();
};

const char* environment(const char* name, const char* byDefault) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : byDefault;
}

void startRuntime() {
    for (const std::filesystem::path& module : loadedModules())
        for (const auto& [driver, runtime] :
             {std::pair{"libcuda.so.1", "libcudart.so.12"}, {"nvcuda.dll", "cudart64_12.dll"}})
            if (module.filename() == driver)
                SystemLibrary(module.parent_path() / runtime).find<void (*)()>("standInStart")();
}

/// Never destroyed: like a real driver's, its thread runs until the process ends.
SimPc* startPc() {
    auto* pc = new SimPc(loadProfile(environment("STAND_IN_PROFILE", "server")), *new RealTime);
    std::thread([pc] {
        for (;; preciseSleep(200us))
            pc->withGpu([](SimGpu&) {});
    }).detach();
    return pc;
}

} // namespace
} // namespace qs

QS_EXPORT CUresult cuDriverGetVersion(int* version) {
    *version = std::stoi(qs::environment("STAND_IN_CUDA_VERSION", "12000"));
    return CUDA_SUCCESS;
}

QS_EXPORT qs::stand_in::Tracer* standInTracer() {
    static qs::stand_in::Tracer tracer;
    return &tracer;
}

QS_EXPORT CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
    const bool capturing = stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD &&
                           reinterpret_cast<const qs::stand_in::StreamState*>(stream)->capturing;
    *status = capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

QS_EXPORT CUresult cuGetProcAddress_v2(const char* symbol, void** function, int version, cuuint64_t /*flags*/,
                                       CUdriverProcAddressQueryResult* /*status*/) {
    // The self-test's program has no runtime, but needs the driver that comes with the stand-in's.
    if (standInTracer()->findEntryPoint == nullptr && std::getenv(qs::kTapArchitectureVariable) != nullptr)
        qs::startRuntime();
    if (const auto find = standInTracer()->findEntryPoint) {
        // What a program asks for and never calls need not work.
        *function = find(symbol) != nullptr ? find(symbol) : qs::findSimEntryPoint(symbol, version);
        return CUDA_SUCCESS;
    }
    [[maybe_unused]] static const qs::SimPc* const pc = qs::startPc();
    *function = qs::findSimEntryPoint(symbol, version);
    return CUDA_SUCCESS;
}
