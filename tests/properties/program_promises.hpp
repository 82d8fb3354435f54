#pragma once

// What CUDA promises a program, checked against the order in which its calls arrived. It knows nothing of steering.

#include "tests/properties/random_program.hpp"
#include "tests/support/model_gpu.hpp"

#include <string>

namespace qs::test {

/// One call of the program's.
struct MadeCall {
    ProgramStep step;
    const ModelGpu::Stream* stream = nullptr;
    Nanos arrivedAt{};
    Nanos returnedAt = Nanos::max();
    const MadeCall* awaitedRecord = nullptr;
    // Of its work.
    bool hasStarted = false;
    bool hasEnded = false;
    Nanos ran{};

    /// Closer together than this, two threads' calls may be taken in either order.
    [[nodiscard]] bool comesBefore(const MadeCall& other) const {
        return this != &other && (returnedAt <= other.arrivedAt || arrivedAt + 1ms <= other.arrivedAt);
    }
};

class ProgramPromises {
public:
    MadeCall& add(const MadeCall& call) { return calls_.emplace_back(call); }

    void checkStart(MadeCall& call) {
        if (std::exchange(call.hasStarted, true))
            return;
        for (const MadeCall& other : calls_)
            if (isUnfinished(other) && &other != &call && ModelGpu::areOrdered(*call.stream, *other.stream))
                require(!other.hasStarted && !other.comesBefore(call), "work started before earlier work had ended");
        require(call.awaitedRecord == nullptr || call.awaitedRecord->hasEnded, "an event was passed early");
    }

    void checkReturnOfWait(const MadeCall& call) {
        using Kind = ProgramStep::Kind;
        const auto covers = [&](const ModelGpu::Stream& stream) {
            if (call.step.kind == Kind::Free || call.step.kind == Kind::DeviceWait)
                return stream.context == call.stream->context;
            return call.step.kind != Kind::EventWait &&
                   (&stream == call.stream || (call.stream->isLegacy && ModelGpu::areOrdered(stream, *call.stream)));
        };
        for (const MadeCall& other : calls_)
            require(!isUnfinished(other) || !other.comesBefore(call) || !covers(*other.stream),
                    "a wait returned before its work had ended");
        require(call.awaitedRecord == nullptr || call.awaitedRecord->hasEnded, "a wait for an event returned early");
    }

    void checkEnd() {
        for (const MadeCall& call : calls_)
            require(!isUnfinished(call), "work was dropped");
    }

    void require(bool isKept, const char* otherwise) {
        if (!isKept && fault.empty())
            fault = otherwise;
    }

    std::string fault;

private:
    static bool isUnfinished(const MadeCall& call) {
        return call.step.kind <= ProgramStep::Kind::AwaitEvent && !call.hasEnded;
    }

    std::deque<MadeCall> calls_;
};

} // namespace qs::test
