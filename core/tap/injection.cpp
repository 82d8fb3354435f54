// The library that CUDA loads into a watched program, through CUDA_INJECTION64_PATH. NVTX loads it in the same way,
// before or after.

#include "core/base/platform/process.hpp"
#include "core/base/platform/shared_memory.hpp"
#include "core/tap/host_process.hpp"
#include "core/tap/nvtx.hpp"
#include "core/tap/stacks.hpp"
#include "core/tap/steer/forecast.hpp"
#include "core/tap/steer/orders.hpp"
#include "core/tap/steer/status.hpp"
#include "core/tap/tap.hpp"
#include "core/wire/commands.hpp"
#include "core/wire/tap_refusal.hpp"

#include <atomic>
#include <cstdlib>

namespace qs::tap {
namespace {

std::optional<RingWriter> openRing(const char* name) try {
    static const auto* const memory = new SharedMemory(name, ringBytes(kRingCapacity));
    return RingWriter(memory->bytes());
} catch (const std::exception&) {
    return std::nullopt; // QueueScope has gone. The program carries on unwatched.
}

Tap* open() {
    const char* ringName = std::getenv(kTapRingVariable);
    Tap tap{.records = ringName != nullptr ? openRing(ringName) : std::nullopt, .process = processId()};
    tap.orders = findOrders(ringName != nullptr);
    if (!tap.records && !tap.orders)
        return nullptr;
    stayLoaded();
    runInForkedChild([] { theTap().process = processId(); });
    return openedTap = new Tap(tap);
}

Tap* instance() {
    static Tap* const tap = open();
    return tap;
}

void startTracing(Tap& tap) {
    tap.tracedProcess = tap.process;
    findPython();
    // The first reading can take milliseconds, which must not fall into a call.
    static_cast<void>(threadCpuTime());
    const TapHello hello = attachCupti();
    tell(hello);
    if (tap.orders && hello.status != TapHello::Status::Watching)
        noteInactive(describeRefusal(hello) + ".");
    if (tap.orders)
        startStatusFile();
    if (!tap.records || hello.status != TapHello::Status::Watching)
        return;
    // The program's signals must go to its own threads.
    startThreadWithoutSignals([] {
        for (;; preciseSleep(100ms)) {
            flushGpuWork(false);
            tellForecasts();
        }
    });
    runBeforeExit([] {
        flushGpuWork(true);
        tellForecasts();
    });
}

} // namespace

std::uint32_t thisThread() {
    static std::atomic<std::uint32_t> threads = 0;
    static thread_local std::uint32_t number = 0;
    if (number == 0)
        number = ++threads;
    return number;
}

} // namespace qs::tap

QS_EXPORT int InitializeInjection() {
    try {
        if (qs::tap::Tap* tap = qs::tap::instance(); tap != nullptr && tap->tracedProcess == 0)
            qs::tap::startTracing(*tap);
    } catch (const std::exception&) {
        return 1; // Any other answer would fail the program's own start of CUDA.
    }
    return 1;
}

QS_EXPORT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t exportTable) {
    return qs::tap::instance() != nullptr && qs::tap::theTap().records && qs::tap::watchRanges(exportTable) ? 1 : 0;
}

QS_EXPORT int QueueScopeStatus(char* json, std::size_t* size) {
    return qs::tap::writeStatus(json, size);
}
