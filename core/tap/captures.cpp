#include "core/tap/captures.hpp"

#include "core/base/platform/system_library.hpp"

#include <atomic>
#include <mutex>

namespace qs::tap {
namespace {

struct Beginning : TapEnter {
    CUcontext itsContext;
};

struct Captures {
    std::mutex mutex;
    std::vector<Beginning> beginnings;
    std::atomic<bool> any = false;

    void forget(const auto& isOver) {
        const std::scoped_lock lock(mutex);
        std::erase_if(beginnings, isOver);
        any = !beginnings.empty();
    }
};

Captures& captures() {
    static auto* all = new Captures;
    return *all;
}

} // namespace

void noteCaptureBegins(const TapEnter& call, CUcontext context) {
    const std::scoped_lock lock(captures().mutex);
    captures().beginnings.push_back({call, context});
    captures().any = true;
}

void noteCaptureMayHaveEnded(const TapEnter& call, bool isStreamDestroyed) {
    if (anyCaptureIsOpen() && (isStreamDestroyed || !isCaptured(call.stream)))
        captures().forget([&](const TapEnter& begun) {
            return begun.stream == call.stream && (call.stream != kPerThreadStream || begun.thread == call.thread);
        });
}

void forgetCapturesIn(CUcontext context) {
    captures().forget([&](const Beginning& begun) { return begun.itsContext == context; });
}

bool anyCaptureIsOpen() {
    return captures().any;
}

bool isCaptured(std::uint64_t stream) {
    return stream != kLegacyStream && isClosedByCapture(stream);
}

bool isClosedByCapture(std::uint64_t stream) {
    if (!anyCaptureIsOpen())
        return false;
    static const auto query =
        SystemLibrary(SystemLibrary::Name::Cuda).find<decltype(&cuStreamIsCapturing)>("cuStreamIsCapturing");
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult result = query(reinterpret_cast<CUstream>(stream), &status);
    return result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ||
           (result == CUDA_SUCCESS && status != CU_STREAM_CAPTURE_STATUS_NONE);
}

} // namespace qs::tap
