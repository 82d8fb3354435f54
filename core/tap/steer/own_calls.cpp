#include "core/tap/steer/own_calls.hpp"

#include "core/base/platform/system_library.hpp"
#include "core/tap/steer/status.hpp"
#include "core/tap/tap.hpp"

#include <utility>

namespace qs::tap {
namespace {

thread_local const OwnCalls* innermost = nullptr;

SteeringDriver findEntryPoints() {
    SteeringDriver driver;
#define QS_FIND(name, version)                                                                                         \
    driver.name = reinterpret_cast<decltype(driver.name)>(entryPoint("cu" #name, version));                            \
    driver.isWhole = driver.isWhole && driver.name != nullptr;
    QS_STEERING_ENTRY_POINTS(QS_FIND)
#undef QS_FIND
    driver.CtxSetFlags = reinterpret_cast<decltype(driver.CtxSetFlags)>(entryPoint("cuCtxSetFlags", 12010));
    if (!driver.isWhole && theTap().orders)
        noteInactive("The NVIDIA driver is too old. Steering needs 525 or later.");
    return driver;
}

} // namespace

void* entryPoint(const char* symbol, int version) {
    static const auto find =
        SystemLibrary(SystemLibrary::Name::Cuda).find<PFN_cuGetProcAddress_v12000>("cuGetProcAddress_v2");
    void* address = nullptr;
    return find != nullptr &&
                   find(symbol, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr) == CUDA_SUCCESS
               ? address
               : nullptr;
}

const SteeringDriver& cuda() {
    static const SteeringDriver driver = findEntryPoints();
    return driver;
}

OwnCalls::OwnCalls(std::uint32_t part) : outer_(std::exchange(innermost, this)), part_(part) {
    if (outer_ == nullptr)
        cuda().ThreadExchangeStreamCaptureMode(&mode_);
}

OwnCalls::~OwnCalls() {
    if (outer_ == nullptr)
        cuda().ThreadExchangeStreamCaptureMode(&mode_);
    innermost = outer_;
}

const OwnCalls* OwnCalls::current() {
    return innermost;
}

OwnCallsIn::OwnCallsIn(CUcontext context, std::uint32_t part) : OwnCalls(part), context_(context) {
    cuda().CtxGetCurrent(&before_);
    if (before_ != context_)
        cuda().CtxSetCurrent(context_);
}

OwnCallsIn::~OwnCallsIn() {
    if (before_ != context_)
        cuda().CtxSetCurrent(before_);
}

OwnStream::~OwnStream() {
    if (stream_ != nullptr)
        cuda().StreamDestroy(stream_);
}

int attributeOf(CUfunction function, CUfunction_attribute attribute) {
    int value = 0;
    return cuda().FuncGetAttribute(&value, attribute, function) == CUDA_SUCCESS ? value : 0;
}

int cardAttribute(CUdevice_attribute attribute) {
    CUdevice device = 0;
    int value = 0;
    if (cuda().CtxGetDevice(&device) == CUDA_SUCCESS)
        cuda().DeviceGetAttribute(&value, attribute, device);
    return value;
}

} // namespace qs::tap
