#include "tests/properties/random_program.hpp"

#include <array>
#include <random>

namespace qs::test {
namespace {

using Kind = ProgramStep::Kind;

enum : std::size_t { kByArgument = 1, kFilling, kByData, kWithoutCopy, kPolling, kPollingUnseen, kFillingUnseen };

class ProgramWriter {
public:
    explicit ProgramWriter(unsigned seed) : random_(seed) {}

    RandomProgram write() {
        program_.kernels = {{},
                            {},
                            {.fillsGpu = true},
                            {.showsTimeInArgument = false},
                            {.hasCopy = false},
                            {.polls = true},
                            {.hasCopy = false},
                            {.hasCopy = false, .fillsGpu = true}};
        program_.threads.resize(below(2) == 0 ? 1 : 2 + below(2));
        isAlone_ = program_.threads.size() == 1;
        program_.waitsForItself = below(3) != 0;
        program_.queueSlots = isAlone_ ? 64 : 1021;
        addStreams();
        program_.hardwareQueues = below(2) == 0 ? program_.streams.size() : 1 + below(3);
        for (thread_ = 0; thread_ < program_.threads.size(); ++thread_)
            for (std::size_t count = 3 + below(10); count > 0; --count)
                addEpisode();
        if (!isAlone_ && program_.waitsForItself && below(2) == 0)
            addLateWork();
        program_.share = below(8) == 0 ? 0.5 : 1;
        return program_;
    }

private:
    /// The standard's distributions differ between libraries, and its engine does not.
    std::size_t below(std::size_t count) { return random_() % count; }
    void add(const ProgramStep& step) { program_.threads[thread_].push_back(step); }

    void addStreams() {
        const int contexts = below(4) == 0 ? 2 : 1;
        for (int context = 0; context < contexts; ++context) {
            program_.streams.push_back({.context = context, .isLegacy = true});
            for (std::size_t count = 1 + below(3); count > 0; --count)
                program_.streams.push_back({context, false, below(3) == 0, -1, below(4) == 0 ? -1 : 0});
        }
        shared_ = program_.streams.size();
        // Each thread has its default stream, and one that no other uses.
        for (int thread = 0; std::cmp_less(thread, program_.threads.size()); ++thread) {
            program_.streams.push_back({.owner = thread});
            program_.streams.push_back({.isBlocking = isAlone_ && below(2) == 0});
        }
    }

    [[nodiscard]] std::size_t privateStream() const { return shared_ + 2 * thread_ + 1; }
    std::size_t anyStream() { return below(5) == 0 ? privateStream() - below(2) : below(shared_); }
    std::size_t ownEvent() { return 2 * thread_ + below(2); }

    Nanos anyTime() {
        const std::size_t kind = below(4);
        return kind == 0 ? 1ms * (25 + below(125)) : kind == 1 ? 1ms * (1 + below(15)) : 1us * (2 + below(200));
    }

    /// A call that by itself returns at once, unless the queue is full.
    void addQueueing(std::size_t stream) {
        const std::size_t kind = below(12);
        if (kind < 7)
            add({Kind::Launch, stream, kByArgument + below(4), anyTime()});
        else if (kind < 9)
            add({.kind = kind == 7 ? Kind::RecordEvent : Kind::AwaitEvent, .stream = stream, .event = ownEvent()});
        else if (kind == 9)
            program_.threads[thread_].insert(program_.threads[thread_].end(), 10 + below(60),
                                             {Kind::Launch, stream, kSteadyKernel, 50us});
        else if (kind == 10)
            add({.kind = below(2) == 0 ? Kind::Capture : Kind::DestroyStream, .stream = privateStream(), .time = 3ms});
        else
            add({.kind = Kind::Sleep, .time = anyTime()});
    }

    void addWait() {
        constexpr std::array kWaits{Kind::StreamWait, Kind::StreamWait, Kind::EventWait,     Kind::DeviceWait,
                                    Kind::Copy,       Kind::Free,       Kind::QueryUntilIdle};
        add({.kind = kWaits.at(below(kWaits.size())), .stream = anyStream(), .time = 20us, .event = ownEvent()});
    }

    void addWorkThatWaits(std::size_t stream, std::size_t flag, std::size_t ifUnseen = kPollingUnseen) {
        // An urgent kernel without PTX is taken not to poll. docs/steer.md says so.
        const bool mayBeUnseen = isAlone_ && program_.streams[stream].priority == 0 && below(2) == 0;
        add({.kind = below(3) == 0 ? Kind::Gate : Kind::Launch,
             .stream = stream,
             .kernel = mayBeUnseen ? ifUnseen : kPolling,
             .awaitsFlag = flag});
    }

    void addEpisode() {
        const std::size_t kind = below(10);
        const std::size_t stream = anyStream();
        if (kind < 3) {
            addWait();
        } else if (kind < 8 || !program_.waitsForItself) {
            addQueueing(stream);
        } else if (isAlone_ && below(3) == 0) {
            // It waits for a kernel that has started before it. Only then may it fill the GPU, and be sure to end.
            const std::size_t flag = program_.flags++;
            for (std::size_t each = 0; each < shared_; ++each)
                add({.kind = Kind::DeviceWait, .stream = each});
            add({Kind::Launch, anyStream(), kByArgument + below(2), anyTime(), 0, 0, flag});
            add({.kind = Kind::Sleep, .time = 1ms});
            addWorkThatWaits(stream, flag, kPollingUnseen + below(2));
        } else {
            const std::size_t flag = program_.flags++;
            addWorkThatWaits(stream, flag);
            for (std::size_t count = below(4); count > 0; --count)
                if (isAlone_ && below(4) == 0)
                    addWait();
                else
                    addQueueing(below(2) == 0 ? stream : anyStream());
            const bool byKernel = isAlone_ && below(3) == 0;
            add({byKernel ? Kind::Launch : Kind::SetFlag, anyStream(), kByArgument, anyTime(), 0, 0, flag});
        }
    }

    /// One thread waits. A little later another queues work that goes on until that wait has returned.
    void addLateWork() {
        const std::size_t stream = below(shared_);
        const std::size_t began = program_.flags++;
        const std::size_t returned = program_.flags++;
        constexpr std::array kWaits{Kind::StreamWait, Kind::DeviceWait, Kind::Copy};
        thread_ = 0;
        add({Kind::Launch, stream, below(2) == 0 ? kByArgument : kWithoutCopy, anyTime()});
        add({.kind = Kind::SetFlag, .setsFlag = began});
        add({.kind = kWaits.at(below(kWaits.size())), .stream = stream, .time = 20us});
        add({.kind = Kind::SetFlag, .setsFlag = returned});
        thread_ = 1;
        add({.kind = Kind::AwaitFlag, .awaitsFlag = began});
        add({.kind = Kind::Sleep, .time = 1ms * (5 + below(30))});
        addWorkThatWaits(below(2) == 0 ? stream : anyStream(), returned);
    }

    std::mt19937 random_;
    RandomProgram program_;
    bool isAlone_ = false;
    std::size_t shared_ = 0;
    std::size_t thread_ = 0;
};

} // namespace

RandomProgram randomProgram(unsigned seed) {
    return ProgramWriter(seed).write();
}

} // namespace qs::test
