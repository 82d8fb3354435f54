#include "core/sync/sync_mode.hpp"
#include "core/sync/waiter.hpp"

namespace qs {
namespace {

template <unsigned EventFlags>
std::unique_ptr<Waiter> makeWaiter(WaitSetup setup) {
    return std::make_unique<Waiter>(std::move(setup), EventFlags);
}

} // namespace

const SyncMode kAutoSync{"auto", "CUDA's default, which spins on most PCs.", CU_CTX_SCHED_AUTO,
                         makeWaiter<CU_EVENT_DEFAULT>};

const SyncMode kSpinSync{"spin", "Busy-waits: the fastest wake-up, for a whole core.", CU_CTX_SCHED_SPIN,
                         makeWaiter<CU_EVENT_DEFAULT>};

const SyncMode kYieldSync{"yield", "Busy-waits, but gives way to other threads.", CU_CTX_SCHED_YIELD,
                          makeWaiter<CU_EVENT_DEFAULT>};

// A wait on a plain event spins even under a blocking context.
const SyncMode kBlockingSync{"blocking", "Sleeps until the driver wakes it: little CPU, a slower wake-up.",
                             CU_CTX_SCHED_BLOCKING_SYNC, makeWaiter<CU_EVENT_BLOCKING_SYNC>};

} // namespace qs
