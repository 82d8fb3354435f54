#include "core/sync/sync_mode.hpp"
#include "core/sync/waiter.hpp"

namespace qs {
namespace {

class EventWaiter final : public Waiter {
public:
    explicit EventWaiter(WaitSetup setup) : Waiter(std::move(setup), CU_EVENT_BLOCKING_SYNC) {}

    void prepare(Fence& fence) override { addEvents(fence); }
};

} // namespace

const SyncMode kEventSync{
    "event", "Sleeps on a blocking event, whatever the context's flag.", CU_CTX_SCHED_AUTO,
    [](WaitSetup setup) -> std::unique_ptr<Waiter> { return std::make_unique<EventWaiter>(std::move(setup)); }};

} // namespace qs
