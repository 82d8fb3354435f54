#pragma once

#include "core/base/platform/clock.hpp"
#include "core/tap/cupti_header.hpp"
#include "core/wire/ring.hpp"
#include "core/wire/steering_orders.hpp"
#include "core/wire/tap_records.hpp"

#define QS_CUPTI_FUNCTIONS(X)                                                                                          \
    X(Subscribe)                                                                                                       \
    X(Unsubscribe)                                                                                                     \
    X(EnableCallback)                                                                                                  \
    X(GetTimestamp)                                                                                                    \
    X(GetCallbackName)                                                                                                 \
    X(ActivityRegisterTimestampCallback)                                                                               \
    X(ActivityRegisterCallbacks)                                                                                       \
    X(ActivityDisable)                                                                                                 \
    X(ActivityEnable)                                                                                                  \
    X(ActivityFlushAll)                                                                                                \
    X(ActivityGetNextRecord)                                                                                           \
    X(ActivityGetNumDroppedRecords)

namespace qs::tap {

struct Cupti {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a member name takes none
#define QS_MEMBER(name) decltype(&cupti##name) name = nullptr;
    QS_CUPTI_FUNCTIONS(QS_MEMBER)
#undef QS_MEMBER
};

/// Set up once, before any callback, and never destroyed: callbacks go on while the program exits. For that reason
/// nothing else in the tap that is static or thread-local has a destructor either.
struct Tap {
    std::optional<RingWriter> records{};    ///< Empty if nothing is recorded.
    std::optional<SteeringOrders> orders{}; ///< Empty if the program is only watched.
    std::uint32_t process = 0;
    Cupti cupti{};
    std::uint32_t tracedProcess = 0; ///< A forked child has this code, but not CUPTI's threads.
};

/// Null until the library has been entered.
inline Tap* openedTap = nullptr;

inline Tap& theTap() {
    return *openedTap;
}

template <class Record>
void tell(const Record& record) {
    if (std::optional<RingWriter>& records = theTap().records)
        records->write(record);
}

inline bool isRecorded() {
    return theTap().records.has_value();
}

/// Numbers the calling thread.
std::uint32_t thisThread();

/// Loads a CUPTI that suits the program, the driver and the card, and subscribes to it.
TapHello attachCupti();

/// Launches, copies and waits, as the program's threads make them.
void onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call);
CUptiResult watchDriverCalls(CUpti_SubscriberHandle subscriber);

/// The GPU's work, as CUPTI delivers it.
CUptiResult watchGpuWork();
/// Writes what has finished. The last flush also gives up on what has not, and no other follows it.
void flushGpuWork(bool last);
/// CUPTI has shut itself down, and must be left alone.
void stopFlushing();

} // namespace qs::tap
