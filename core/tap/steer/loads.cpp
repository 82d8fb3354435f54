#include "core/tap/steer/loads.hpp"

#include "core/tap/steer/contexts.hpp"
#include "core/tap/steer/holds.hpp"
#include "core/tap/steer/proof.hpp"
#include "core/tap/steer/twin_modules.hpp"

namespace qs::tap {
namespace {

/// A library can be loaded by a thread that has no context. On a PC with one card, its primary one serves for the
/// trial.
struct BorrowedContext {
    BorrowedContext() {
        const OwnCalls own;
        int cards = 0;
        cuda().DeviceGetCount(&cards);
        if (cards == 1 && cuda().DevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS)
            cuda().CtxSetCurrent(context);
    }
    ~BorrowedContext() {
        if (context == nullptr)
            return;
        const OwnCalls own;
        cuda().CtxSetCurrent(nullptr);
        cuda().DevicePrimaryCtxRelease(0);
        forgetUnlessActive(0);
    }
    BorrowedContext(const BorrowedContext&) = delete;
    BorrowedContext& operator=(const BorrowedContext&) = delete;

    CUcontext context = nullptr;
};

} // namespace

void beforeLoad(const CUpti_CallbackData& data, const TapEnter& call) {
    // Every call that loads from memory has the image as its second parameter.
    auto& parameters = *static_cast<cuModuleLoadData_params*>(const_cast<void*>(data.functionParams));
    if (!theTap().orders->makeTwins || proofHasFailed())
        return;
    std::optional<BorrowedContext> borrowed;
    parameters.image = imageToLoad(parameters.image, [&] {
        if (anyCaptureIsOpen() && !isProving())
            return false;
        if (data.context == nullptr) {
            if (borrowed.emplace().context == nullptr)
                return false;
            bool isIdle = true;
            withEachFlight([&](InFlight& flight) {
                flight.reap();
                isIdle = isIdle && flight.load().places == 0;
            });
            return isIdle && splittingIsProved(borrowed->context);
        }
        InFlight& flight = flightOf(call);
        if (Lock lock = flight.lock(); !drain(flight, lock, call))
            return false;
        return splittingIsProved(data.context);
    });
}

} // namespace qs::tap
