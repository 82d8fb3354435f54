#pragma once

#include "core/tap/steer/call_roles.hpp"
#include "core/tap/steer/steered_process.hpp"
#include "core/tap/steer/waits.hpp"

namespace qs::tap {

/// Describes the stream, event and context of the program's call in the scheduler's terms. The lock must be held.
scheduler::Call callFor(scheduler::CallKind kind, const TapEnter& call, CUcontext context);

/// One call of the program's, from its callback on entry to that on return. It does what the scheduler says.
class SteeredCall {
public:
    SteeredCall(const CallRole& role, const CallShape& shape, const TapEnter& call)
        : role_(role), shape_(shape), record_(call) {}
    SteeredCall(const SteeredCall&) = delete;
    SteeredCall& operator=(const SteeredCall&) = delete;

    /// Holds the thread until the call has its turn. Gives whether it has become the first part of a launch.
    bool begin(const CUpti_CallbackData& data);
    /// Sleeps through what the call waits for. This is apart from `begin`, so that a recording counts it as the wait.
    void sleep();
    /// It may change the result: if the first part could not be launched, the program gets what its own launch gives.
    void end(CUresult& result);

    /// After `end`, for a launch that must not return before its last part. It may change the result too.
    void holdUntilLastPart(CUresult& result) const;

    /// Holds a call of steering's own until it may go, and then does `use` with the lock.
    static void afterTurn(scheduler::CallKind kind, const TapEnter& within, CUcontext context,
                          const std::function<void(Lock&)>& use);

private:
    void describeWork(Lock& lock, const CUpti_CallbackData& data);
    void describeLaunch(Lock& lock, const CUpti_CallbackData& data);
    /// Until the scheduler says Proceed, or Sleep.
    void awaitTurn(Lock& lock);
    void prepare(Lock& lock);
    void proceed(Lock& lock);
    void chooseDriversWait(Context& context);
    void tellHold() const;

    const CallRole& role_;
    const CallShape& shape_;
    TapEnter record_;
    CUcontext context_ = nullptr;
    LaunchingCall call_;
    std::vector<std::uint64_t> arguments_;
    scheduler::Decision decision_;
    std::optional<ProgramWait> wait_;
    SteeredSync sync_ = SteeredSync::Keep;
    bool isContextCurrent_ = false;
    bool hasArrived_ = false;
    bool hasChangedFlags_ = false;
    bool isPart_ = false;
    bool isShared_ = false; ///< Its work counts towards a share of the GPU's time, which the part thread measures.
    CUevent ownEvent_ = nullptr;
    std::optional<Nanos> heldSince_;
    std::optional<Nanos> cpuBeforeHold_;
};

} // namespace qs::tap
