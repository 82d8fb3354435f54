#include "core/base/platform/system_library.hpp"
#include "core/gpu/driver/nvml.hpp"
#include "core/tap/stacks.hpp"
#include "core/tap/steer/status.hpp"
#include "core/tap/tap.hpp"
#include "core/wire/tap_refusal.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>

namespace qs::tap {
namespace {

using Status = TapHello::Status;
using Paths = std::vector<std::filesystem::path>;

std::optional<Cupti> functionsOf(const SystemLibrary& library) {
    Cupti cupti;
    bool whole = true;
#define QS_FIND(name)                                                                                                  \
    cupti.name = library.find<decltype(cupti.name)>("cupti" #name);                                                    \
    whole = whole && cupti.name != nullptr;
    QS_CUPTI_FUNCTIONS(QS_FIND)
#undef QS_FIND
    return whole ? std::optional(cupti) : std::nullopt;
}

Status statusFor(CUptiResult result) {
    switch (result) {
    case CUPTI_SUCCESS: return Status::Watching;
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED: return Status::AnotherProfiler;
    case CUPTI_ERROR_NOT_COMPATIBLE:
    case CUPTI_ERROR_INVALID_DEVICE:
    case CUPTI_ERROR_NOT_INITIALIZED: return Status::CuptiTooOld;
    default: return Status::Refused;
    }
}

void CUPTIAPI onCallback(void* /*data*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* info) {
    try {
        if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
            onDriverCall(id, *static_cast<const CUpti_CallbackData*>(info));
        } else if (domain == CUPTI_CB_DOMAIN_STATE && id == CUPTI_CBID_STATE_FATAL_ERROR) {
            // CUPTI may find only at the first context that it cannot trace the card, and it stops then.
            stopFlushing();
            const CUptiResult result = static_cast<const CUpti_StateData*>(info)->notification.result;
            const TapHello refusal{monotonicNow(), theTap().process, Status::Refused, result};
            tell(refusal);
            noteInactive(describeRefusal(refusal) + ".");
        }
    } catch (const std::exception&) {
        // Nothing may unwind through the driver.
        tell(TapPulse{.time = monotonicNow(), .process = theTap().process, .dropped = 1});
    }
}

CUptiResult subscribe() {
    const Cupti& cupti = theTap().cupti;
    CUpti_SubscriberHandle subscriber = nullptr;
    CUptiResult result = cupti.Subscribe(&subscriber, onCallback, nullptr);
    if (result != CUPTI_SUCCESS)
        return result;
    // The first releases of CUPTI 12 lack this domain.
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
    result = watchDriverCalls(subscriber);
    result = result == CUPTI_SUCCESS && theTap().records ? watchGpuWork() : result;
    if (result != CUPTI_SUCCESS)
        cupti.Unsubscribe(subscriber);
    return result;
}

int driverVersion() {
    int version = 0;
    if (const auto get =
            SystemLibrary(SystemLibrary::Name::Cuda).find<decltype(&cuDriverGetVersion)>("cuDriverGetVersion"))
        get(&version);
    return version;
}

/// CUDA cannot be asked, since the tap starts in the middle of its start. Of two cards the newer counts: CUPTI 13 says
/// when it cannot trace the older, but CUPTI 12 misses calls without a word.
int cardsArchitecture() {
    const char* surveyed = std::getenv(kTapArchitectureVariable);
    return surveyed != nullptr ? static_cast<int>(std::strtol(surveyed, nullptr, 10))
                               : newestArchitecture().value_or(INT_MAX);
}

/// CUPTI 13 also traces programs of CUDA 12, but CUPTI 12 misses some of CUDA 13's calls.
std::vector<int> majorsToTry(const Paths& loaded) {
    const auto has = [&](ToolkitLibrary library, int major) {
        return std::ranges::any_of(loaded, [&](const auto& path) { return isToolkitLibrary(path, library, major); });
    };
    if (!suitsCuda13(INT_MAX, driverVersion()) || !suitsCuda13(cardsArchitecture(), driverVersion()))
        return {12};
    for (const ToolkitLibrary library : {ToolkitLibrary::Cupti, ToolkitLibrary::Runtime}) {
        if (has(library, 13))
            return {13, 12};
        if (has(library, 12))
            return {12, 13};
    }
    return {13, 12};
}

/// An environment is often named after a framework too.
bool isOfPackage(const std::filesystem::path& module, const char* package) {
    const auto names = [&](const std::filesystem::path& parent, const std::filesystem::path& folder) {
        return folder == package && (parent == "site-packages" || parent == "dist-packages");
    };
    return std::adjacent_find(module.begin(), module.end(), names) != module.end();
}

Framework frameworkAmong(const Paths& loaded) {
    if (!hasPython())
        return Framework::Cuda;
    for (const auto& [folder, framework] :
         {std::pair{"torch", Framework::PyTorch}, {"jaxlib", Framework::Jax}, {"cupy", Framework::CuPy}})
        for (const std::filesystem::path& module : loaded)
            if (isOfPackage(module, folder))
                return framework;
    return Framework::OtherPython;
}

} // namespace

TapHello attachCupti() {
    const Paths loaded = loadedModules();
    const char* blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
    TapHello hello{.time = monotonicNow(),
                   .process = theTap().process,
                   .status = Status::NoCupti,
                   .launchBlocking = blocking != nullptr && std::string_view(blocking) == "1" ? 1U : 0U,
                   .framework = frameworkAmong(loaded)};
    for (const int major : majorsToTry(loaded)) {
        for (const std::filesystem::path& path : toolkitCandidates(ToolkitLibrary::Cupti, major)) {
            const SystemLibrary library = loadWithRuntime(path);
            std::error_code ignored;
            if (const std::optional<Cupti> cupti = functionsOf(library)) {
                theTap().cupti = *cupti;
                const CUptiResult result = subscribe();
                hello.error = result;
                hello.status = statusFor(result);
            } else if (hello.status == Status::NoCupti && std::filesystem::exists(path, ignored)) {
                hello.error = library.loadError();
                hello.status = library.isLoaded() ? Status::CuptiTooOld : Status::CuptiUnloadable;
            }
            if (hello.status == Status::Watching || hello.status == Status::AnotherProfiler)
                return hello;
        }
    }
    return hello;
}

} // namespace qs::tap
