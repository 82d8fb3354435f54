#pragma once

// What the tap inside a watched program writes. Times are on the monotonic clock that all processes share.

#include "core/model/run.hpp"
#include "core/wire/records.hpp"

namespace qs {

// In the watched program's environment.
inline constexpr const char* kInjectionVariable = "CUDA_INJECTION64_PATH";
inline constexpr const char* kTapRingVariable = "QUEUESCOPE_TAP_RING";
/// The card's compute capability, such as 61. The tap cannot ask, since it starts in the middle of the driver's own
/// start.
inline constexpr const char* kTapArchitectureVariable = "QUEUESCOPE_TAP_ARCHITECTURE";

/// Sent when the tap starts, and again if CUPTI refuses later.
struct TapHello {
    enum class Status : std::uint32_t { Watching, NoCupti, CuptiTooOld, AnotherProfiler, Refused, CuptiUnloadable };

    static constexpr RecordType kType = RecordType::TapHello;
    Nanos time{};
    std::uint32_t process = 0;
    Status status = Status::Watching;
    std::uint32_t error = 0; ///< CUPTI's, or the system's where CUPTI could not be loaded.
    std::uint32_t launchBlocking = 0;
    Framework framework = Framework::Cuda;
    std::uint32_t unused = 0;
};

// RecordType::TapName is an eight-byte hash followed by its text: a kernel's symbol or a call's name.
// RecordType::TapRangeName is the same for a range.
//
// RecordType::TapStack is an eight-byte hash followed by frames, the innermost first. A frame is three texts, each
// ended by a zero byte: a number, a path and a function. Machine code has an offset into the module at that path, and
// no function; Python has a line of that file.

/// A call is known by its process and CUPTI's correlation id. The parts of a launch may share theirs.
inline std::uint64_t callKey(std::uint32_t process, std::uint32_t correlation) {
    return std::uint64_t{process} << 32U | correlation;
}
inline std::uint32_t processOf(std::uint64_t key) {
    return static_cast<std::uint32_t>(key >> 32U);
}

enum class TapCall : std::uint32_t {
    // These queue work in a stream.
    Launch = 0,
    Graph = 1,
    Copy = 2, ///< One that is not async.
    AsyncCopy = 3,
    Memset = 4,
    HostFunction = 5,
    Barrier = 6,
    // These wait.
    DeviceWait = 10,
    StreamWait = 11,
    EventWait = 12,
    StreamPoll = 13,
    EventPoll = 14,
    MayWait = 15, ///< A free, or another call that may first wait for the whole device.
    Hold = 16,    ///< Steering holds the program back.
    // These order later work.
    RecordEvent = 20,
    AwaitEvent = 21,
    NewStream = 22,
    // The rest.
    Allocation = 30,
    HiddenGraph =
        31, ///< Makes a graph whose work CUPTI may leave out: one with conditions, or one for the GPU to launch.
};

inline bool queuesWork(TapCall call) {
    return call <= TapCall::Barrier;
}

inline bool mayHoldThread(TapCall call) {
    return call == TapCall::Copy || call == TapCall::AsyncCopy || call == TapCall::DeviceWait ||
           call == TapCall::StreamWait || call == TapCall::EventWait || call == TapCall::MayWait;
}

inline bool isQuery(TapCall call) {
    return call == TapCall::StreamPoll || call == TapCall::EventPoll;
}

/// The driver sends an upload of up to this size along with its commands, and does not wait.
inline constexpr std::uint64_t kMostInlineUpload = 64 << 10;

/// A polling loop that goes on is written in pieces, so that it shows while it runs.
inline constexpr Nanos kLongestPoll = 250ms;

// The handles that the driver gives the two default streams.
inline constexpr std::uint64_t kLegacyStream = 1;
inline constexpr std::uint64_t kPerThreadStream = 2;

/// Written before the driver is called, so that a call which never returns is still known.
struct TapEnter {
    static constexpr RecordType kType = RecordType::TapEnter;
    std::uint64_t key = 0;
    Nanos time{};
    std::uint64_t name = 0; ///< A hash.
    std::uint64_t work = 0; ///< A hash that is the same each time this work is queued. For a kernel, that of its name.
    std::uint64_t blocks = 0; ///< Of a launch.
    std::uint64_t stream = 0;
    std::uint64_t stack = 0; ///< A hash, or 0.
    std::uint32_t context = 0;
    std::uint32_t thread = 0;
    TapCall call = TapCall::Launch;
    std::uint32_t part = 0;    ///< Of a split launch, from 1.
    LaunchShape shape{};       ///< Of a launch, as far as its call tells.
    std::uint64_t event = 0;   ///< The handle of the event that it records, waits for or queries.
    std::uint32_t queries = 0; ///< In a polling loop.
    std::uint32_t newStreamFlags = 0;
};

struct TapReturn {
    static constexpr RecordType kType = RecordType::TapReturn;
    /// CUDA_ERROR_NOT_READY. It is also given to a polling loop that was abandoned or goes on, to a wait that never
    /// returned, and to a call that was captured into a graph.
    static constexpr std::uint64_t kNotReady = 600;
    std::uint64_t key = 0;
    Nanos time{};
    Nanos cpu = -1ns;          ///< Negative if it was not measured.
    std::uint64_t stack = 0;   ///< A hash, or 0.
    std::uint64_t created = 0; ///< A new stream's handle.
    std::uint64_t result = 0;
};

/// A kernel, copy or memset. It has no end only if the program exits before it has finished.
struct TapWork {
    static constexpr RecordType kType = RecordType::TapWork;
    std::uint64_t key = 0;
    std::uint64_t serial = 0; ///< It rises in the order of a thread's calls.
    Nanos start{};
    Nanos end{};
    Nanos queuedAfter{};    ///< Its call cannot have returned before this.
    std::uint64_t name = 0; ///< A kernel's hash.
    std::uint64_t size = 0;
    std::uint32_t device = 0;
    std::uint32_t stream = 0; ///< CUPTI's number for it.
    std::uint32_t graph = 0;
    OperationKind kind = OperationKind::Kernel;
    Direction direction = Direction::Unknown;
    std::uint8_t pageable = 0;
    std::uint8_t unused = 0;
    LaunchShape shape{};
};

/// One end of an NVTX range.
struct TapRange {
    enum class Edge : std::uint32_t { Push, Pop, Start, End };

    static constexpr RecordType kType = RecordType::TapRange;
    Nanos time{};
    std::uint64_t name = 0; ///< A hash.
    std::uint64_t id = 0;   ///< The domain of a push or pop, and the range of a start or end.
    std::uint32_t process = 0;
    std::uint32_t thread = 0;
    Edge edge = Edge::Push;
    std::uint32_t unused = 0;
};

/// What one part of a pausable launch did. It follows the records of the part's call.
struct TapPart {
    static constexpr RecordType kType = RecordType::TapPart;
    std::uint64_t key = 0;
    std::uint64_t name = 0;       ///< The kernel's hash. 0 if the original ran after all.
    std::uint64_t launch = 0;     ///< The same for all parts of one launch.
    std::uint64_t unpausable = 0; ///< The hash of what keeps some loop of the kernel from pausing, or 0.
    std::uint64_t blocks = 0;     ///< Those that ended in it.
    Nanos budget{};               ///< 0 if it had no deadline.
    std::uint32_t part = 0;
    std::uint16_t isLast = 0;
    std::uint16_t leftMostPaused = 0; ///< Most of the blocks that it ran had not ended when it did.
};

/// A launch that may outlast the chunk was not split.
struct TapLeftWhole {
    static constexpr RecordType kType = RecordType::TapLeftWhole;
    std::uint64_t name = 0; ///< A hash.
    std::uint64_t what = 0; ///< The hash of the obstacle's detail, such as a function's name, or 0.
    std::uint64_t obstacle = 0;
};

/// Whether steering would split a long kernel of a program that is only watched.
struct TapForecast {
    static constexpr RecordType kType = RecordType::TapForecast;
    std::uint64_t name = 0; ///< A hash.
    std::uint64_t what = 0; ///< The hash of the obstacle's detail, such as a function's name, or 0.
    std::uint32_t obstacle = 0;
    std::uint32_t hasObstacle = 0;
};

struct TapPulse {
    static constexpr RecordType kType = RecordType::TapPulse;
    Nanos time{};
    /// Calls that returned before this time have had their work written, except for long work and the work behind it.
    Nanos reported{};
    Nanos processCpu = -1ns; ///< Negative if it cannot be measured.
    std::uint32_t process = 0;
    std::uint32_t dropped = 0;           ///< Records that CUPTI has lost since the last pulse.
    Nanos whole{};                       ///< The same time, but with no work missing.
    std::uint64_t wholeBeforeSerial = 0; ///< All work with a lower TapWork::serial has been written.
};

} // namespace qs
