#pragma once

// Random CUDA programs for the scheduler's property test.

#include "core/base/time.hpp"

#include <vector>

namespace qs::test {

struct ProgramStream {
    int context = 0;
    bool isLegacy = false;
    bool isBlocking = true;
    int owner = -1; ///< The thread of a per-thread default stream.
    int priority = 0;
};

struct ProgramKernel {
    bool hasCopy = true;
    bool polls = false;
    bool fillsGpu = false;
    bool showsTimeInArgument = true; ///< Otherwise its data decides how long it takes.
};

struct ProgramStep {
    enum class Kind {
        // These go into the stream.
        Launch,
        Gate,
        Copy,
        RecordEvent,
        AwaitEvent,
        Capture,       ///< For `time`.
        DestroyStream, ///< A new one takes its handle.
        // These wait.
        StreamWait,
        EventWait,
        DeviceWait,
        Free,
        QueryUntilIdle,
        // These make no call.
        Sleep,
        SetFlag,
        AwaitFlag,
    };

    Kind kind = Kind::Sleep;
    std::size_t stream = 0;
    std::size_t kernel = 0;
    Nanos time{};
    std::size_t event = 0;
    std::size_t awaitsFlag = 0; ///< Flag 0 is always set.
    std::size_t setsFlag = 0;
};

struct RandomProgram {
    std::vector<ProgramStream> streams;
    std::vector<ProgramKernel> kernels;
    std::vector<std::vector<ProgramStep>> threads;
    std::size_t hardwareQueues = 1;
    unsigned queueSlots = 0;
    std::size_t flags = 1;
    bool waitsForItself = false; ///< It has gates or polling kernels.
    double share = 1;            ///< What steering is to give it of the GPU's time.
    bool sleepsInWaits = true;   ///< Each such sleep may be milliseconds too long.
};

/// The kernel that is always short, and has the same arguments each time.
inline constexpr std::size_t kSteadyKernel = 0;

/// One with a single thread may well hang by itself. One with several ends however their calls interleave, as long as a
/// call that comes milliseconds after another stays behind it.
RandomProgram randomProgram(unsigned seed);

} // namespace qs::test
