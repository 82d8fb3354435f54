#include "core/tap/steer/steer.hpp"

#include "core/tap/captures.hpp"
#include "core/tap/steer/bookkeeping.hpp"
#include "core/tap/steer/orders.hpp"
#include "core/tap/steer/part_thread.hpp"
#include "core/tap/steer/steered_call.hpp"

namespace qs::tap {
namespace {

using scheduler::CallKind;

/// Not on the heap, and not an optional, whose destructor would run before the thread's last calls.
struct OpenSlot {
    SteeredCall* call = nullptr;
    alignas(SteeredCall) std::array<std::byte, sizeof(SteeredCall)> room{};

    void clear() {
        if (call != nullptr)
            std::destroy_at(std::exchange(call, nullptr));
    }
};

/// Inlined, it would be looked up again for each member that is touched.
[[gnu::noinline]] OpenSlot& openSlot() {
    static thread_local OpenSlot slot;
    return slot;
}

CUresult& resultOf(const CUpti_CallbackData& data) {
    return *static_cast<CUresult*>(data.functionReturnValue);
}

/// A call on a stream that is being captured only adds to a graph, or fails.
bool touchesGpu(CallKind kind, const CUpti_CallbackData& data, const TapEnter& call) {
    const bool hasStream = scheduler::goesIntoStream(kind) || kind == CallKind::StreamWait;
    if (!hasStream)
        return true;
    if (data.context == nullptr && call.stream <= kPerThreadStream)
        return false;
    return kind == CallKind::DestroyStream || !isCaptured(call.stream);
}

void answerQuery(CallKind kind, const CUpti_CallbackData& data, const TapEnter& call) {
    CUresult& result = resultOf(data);
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY)
        return;
    Lock lock = steeredProcess().lock();
    const bool isDone = result == CUDA_SUCCESS;
    result = CUDA_ERROR_NOT_READY; // Should the scheduler throw, the program only asks again.
    if (isTryingToChangeResult())
        return;
    if (steeredProcess().scheduler.answerQuery(callFor(kind, call, data.context), isDone, monotonicNow()))
        result = CUDA_SUCCESS;
    else if (!partThreadIsRunning()) // The program is exiting, and may be in a loop of queries.
        launchDueParts(lock, 0);
}

} // namespace

bool isSteered() {
    return theTap().orders && theTap().process == theTap().tracedProcess && cuda().isWhole;
}

bool steerBeforeRecord(const CallRole& role, const CallShape& shape, const CUpti_CallbackData& data,
                       const TapEnter& call) {
    OpenSlot& slot = openSlot();
    slot.clear();
    bool isPart = false;
    if (isQuery(call.call)) {
        sleepBeforeQuery(call);
    } else if (role.kind && touchesGpu(*role.kind, data, call)) {
        slot.call = new (slot.room.data()) SteeredCall(role, shape, call);
        isPart = slot.call->begin(data);
    } else if (call.call == TapCall::Launch && controlsNow().chunk != Steering::kOff) {
        tellLeftWhole(data.symbolName, {Obstacle::Captured});
    }
    if (role.bookkeeping != Bookkeeping::None)
        keepBooksBefore(role, data, call);
    return isPart;
}

void steerAfterRecord() {
    if (SteeredCall* call = openSlot().call)
        call->sleep();
}

void steerBeforeReturnIsRecorded(const CallRole& role, const CUpti_CallbackData& data, const TapEnter& call) {
    if (SteeredCall* open = openSlot().call)
        open->end(resultOf(data));
    else if (isQuery(call.call))
        answerQuery(role.kind.value(), data, call);
    if (role.bookkeeping != Bookkeeping::None)
        keepBooksAfter(role, data, resultOf(data) == CUDA_SUCCESS);
}

void steerAfterReturnIsRecorded(const CUpti_CallbackData& data) {
    OpenSlot& slot = openSlot();
    if (slot.call != nullptr)
        slot.call->holdUntilLastPart(resultOf(data));
    slot.clear();
}

} // namespace qs::tap
