#include "core/sync/sync_mode.hpp"
#include "core/sync/waiter.hpp"

namespace qs {
namespace {

class PollWaiter final : public Waiter {
public:
    using Waiter::Waiter;

    void wait(Fence& fence, Nanos /*expectedEnd*/) override {
        while (!passed(fence))
            setup().host.sleep(1ms);
    }
};

} // namespace

const SyncMode kPollSync{
    "poll", "Asks whether the work is done, sleeps 1 ms, and asks again.", CU_CTX_SCHED_AUTO,
    [](WaitSetup setup) -> std::unique_ptr<Waiter> { return std::make_unique<PollWaiter>(std::move(setup)); }};

} // namespace qs
