#pragma once

// Another tool's trace, reduced to what CUPTI told that tool. Times are on the trace's own clock.

#include "core/model/run.hpp"
#include "core/store/files/sqlite.hpp"
#include "core/wire/tap_records.hpp"

#include <functional>
#include <map>
#include <unordered_map>
#include <variant>

namespace qs {

struct TracedCall {
    std::uint64_t key = 0; ///< As from callKey.
    Span span;
    std::uint32_t thread = 0;
    std::uint32_t name = 0;
    std::uint32_t result = 0;
    std::uint32_t resultIsKnown = 0;
};

/// The stream and the event that a call was given. Traces hold that apart from the call, or not at all.
struct TracedTarget {
    std::uint64_t key = 0;
    std::uint32_t stream = kNone;
    std::uint32_t event = kNone;
};

struct TracedRange {
    Span span;
    std::uint64_t thread = 0; ///< As from callKey.
    std::uint64_t name = 0;
};

/// In this order where they tie, so that a call comes inside its range and before all that belongs to it.
using TracedEvent = std::variant<TracedRange, TracedCall, TracedTarget, TapWork>;

/// What a trace says of where it was taken. Anything may be missing.
struct TraceOrigin {
    enum class System { Unknown, Linux, Windows, Wsl };
    struct Gpu {
        std::string name;
        std::optional<unsigned> architecture{};
        std::optional<unsigned> multiprocessors{};
    };

    std::string tool;
    std::string program;
    std::string started;
    std::string systemName;
    std::string driver;
    System system = System::Unknown;
    unsigned cores = 0;
    Framework framework = Framework::Cuda;
    std::map<std::uint32_t, Gpu> gpus; ///< By CUDA's number.
    // By callKey of the process and CUPTI's number for the stream.
    std::vector<std::uint64_t> legacyStreams;
    std::vector<std::uint64_t> blockingStreams;
    bool namesEvents = false; ///< It says which stream each event was recorded in.
    std::string gap;          ///< Why the trace does not hold all of the work, if it says so.
    std::vector<std::string> notes;
};

/// Takes a trace's events in any order, and gives them back in the order of their calls. They lie in a temporary file
/// meanwhile, since a trace can be larger than the memory. Methods throw SqliteError, and DamagedData for an event that
/// cannot be.
class ForeignTrace {
public:
    ForeignTrace();

    /// From 1. An equal text gets the same number again.
    std::uint32_t numberOf(std::string_view name);
    [[nodiscard]] const std::string& nameOf(std::uint64_t number) const { return *names_.at(number - 1); }
    [[nodiscard]] const std::vector<const std::string*>& names() const { return names_; }

    void add(const TracedCall& call);
    void add(const TracedTarget& target);
    void add(const TracedRange& range);
    /// Its name is a number from numberOf.
    void add(const TapWork& work);

    /// Work whose call is missing comes after the call before that one, with its `queuedAfter` set.
    void forEach(const std::function<void(const TracedEvent&)>& visit);

    /// From the first to the last thing that CUDA did.
    [[nodiscard]] Span span() const { return span_; }
    [[nodiscard]] std::uint64_t events() const { return events_; }
    [[nodiscard]] std::uint64_t kernels() const { return kernels_; }
    [[nodiscard]] std::uint32_t firstDevice() const { return firstDevice_; }

    TraceOrigin origin;

private:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    void include(Span span);
    void addPart(std::uint64_t key, Nanos time, const TracedEvent& event);

    Database database_;
    Statement addCall_;
    Statement addPart_;
    Statement addRange_;
    std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> numbers_;
    std::vector<const std::string*> names_;
    Span span_{Nanos::max(), Nanos::min()};
    std::uint64_t events_ = 0;
    std::uint64_t kernels_ = 0;
    std::uint32_t firstDevice_ = 0;
};

} // namespace qs
