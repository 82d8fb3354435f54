#include "core/gpu/sync/sync_mode.hpp"
#include "core/gpu/sync/waiter.hpp"
#include "core/model/wake_margin.hpp"

#include <algorithm>

namespace qs {
namespace {

class PredictiveWaiter final : public Waiter {
public:
    using Waiter::Waiter;

    void wait(Fence& fence, Nanos expectedEnd) override {
        Host& host = setup().host;
        bool overslept = false;
        // The first query also sends a Windows batch. Long sleeps are split so that dropped work is noticed.
        bool done = passed(fence);
        while (!done) {
            const Nanos left = expectedEnd - margin_.time() - host.now();
            if (left < kShortestSleep)
                break;
            sendOtherStreams(fence);
            host.sleep(std::min(left, kLongestSleep));
            overslept = done = passed(fence);
        }
        if (!done)
            Waiter::wait(fence, expectedEnd);
        margin_.noteWait(overslept);
    }

private:
    static constexpr Nanos kShortestSleep = 20us;
    static constexpr Nanos kLongestSleep = 50ms;

    /// Unlike a wait in the driver, a sleep would leave their Windows batches held.
    void sendOtherStreams(const Fence& fence) const {
        for (std::size_t stream = 0; stream < setup().streams.size(); ++stream)
            if ((fence.streamMask >> stream & 1U) == 0)
                setup().driver.ready(setup().driver.StreamQuery(setup().streams[stream]));
    }

    WakeMargin margin_{150us, 10s};
};

} // namespace

const WaitMethod kPredictiveSync{CU_CTX_SCHED_SPIN, [](WaitSetup setup) -> std::unique_ptr<Waiter> {
                                     return std::make_unique<PredictiveWaiter>(std::move(setup));
                                 }};

} // namespace qs
