#include "core/tap/stacks.hpp"

#include "core/tap/host_process.hpp"
#include "core/tap/sightings.hpp"

#include <utility>

namespace qs::tap {
namespace {

/// The driver's and the libraries' own frames come first, and are many.
constexpr std::size_t kMostFrames = 48;

Sightings stacksTold;
std::optional<PythonFrames> python;

struct TakenAhead {
    std::uint64_t stack = 0;
    Nanos counted{};
};
thread_local TakenAhead ahead;

void addFrame(std::string& record, std::uint64_t number, std::string_view path, std::string_view function) {
    const std::string digits = std::to_string(number);
    for (const std::string_view text : {std::string_view(digits), path, function})
        record.append(text).push_back('\0');
}

template <class Frame, class Describe>
std::uint64_t tellStack(std::span<const Frame> frames, Describe describe) {
    // Another process may have other code at the same addresses.
    const std::uint64_t hash =
        hashOf({reinterpret_cast<const char*>(frames.data()), frames.size_bytes()}) ^ callKey(theTap().process, 0);
    if (stacksTold.isNews(hash)) {
        std::string record(bytesOf(hash));
        for (const Frame& frame : frames)
            describe(frame, record);
        theTap().records->writeText(RecordType::TapStack, record);
    }
    return hash;
}

} // namespace

void findPython() {
    python = PythonFrames::find();
}

bool hasPython() {
    return PythonFrames::isInProcess();
}

const PythonFrames* pythonFrames() {
    return python ? &*python : nullptr;
}

std::uint64_t takeStack() {
    std::array<PythonFrame, kMostFrames> lines{};
    if (const std::size_t count = python ? python->capture(lines) : 0; count > 0)
        return tellStack<PythonFrame>({lines.data(), count}, [](const PythonFrame& frame, std::string& record) {
            addFrame(record, frame.line, python->textOf(frame.file), python->textOf(frame.function));
        });
    std::array<void*, kMostFrames> addresses{};
    return tellStack<void*>({addresses.data(), captureReturnAddresses(addresses)},
                            [](void* address, std::string& record) {
                                if (const std::optional<CodePlace> place = placeOf(address))
                                    addFrame(record, place->offset, place->module, "");
                            });
}

std::uint64_t stackIfSlow(Nanos held) {
    // Stacks take at most this share of the time for which a thread is held, once it has had its first few.
    constexpr int kHeldPerCost = 200;
    constexpr int kFirstFew = 32;
    constexpr Nanos kSlow = 500us;
    // A thread that was descheduled in the middle of one says nothing of the next.
    constexpr Nanos kMostCost = 100us;
    static thread_local Nanos sinceLast{};
    static thread_local Nanos cost{};
    static thread_local int taken = 0;

    const auto [stackAhead, counted] = std::exchange(ahead, {});
    if (stackAhead != 0 || (counted > 0ns && held < 2 * counted))
        return stackAhead;
    sinceLast += held - counted;
    if (sinceLast < std::max(kSlow, taken < kFirstFew ? 0ns : cost * kHeldPerCost))
        return 0;
    const Nanos before = monotonicNow();
    const std::uint64_t stack = takeStack();
    cost = std::min(monotonicNow() - before, kMostCost);
    sinceLast = 0ns;
    taken = std::min(taken + 1, kFirstFew);
    return stack;
}

void takeStackAhead(Nanos expected) {
    ahead = {stackIfSlow(expected), expected};
}

} // namespace qs::tap
