#pragma once

// CUDA's streams and hardware queues, as the tests' independent truth. It shares no code with what it tests. The
// stand-in runtime runs it in real time, and the scheduler's property test in virtual time.

#include "core/base/time.hpp"

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <optional>

namespace qs::test {

struct ModelOperation {
    /// Called as it starts. Gives how long it runs, unless it is released sooner. Without it, it takes no time at all.
    std::function<Nanos()> start{};
    std::function<bool()> isReleased{};
    std::function<void(Span ran)> end{};
    bool takesSlot = true;
    bool fillsGpu = false;    ///< Such operations run one at a time.
    bool blocksQueue = false; ///< Nothing behind it in its hardware queue starts meanwhile, whatever its stream.
    std::vector<std::shared_ptr<const ModelOperation>> after{};

    // The GPU's.
    Nanos queuedAt{};
    Span ran{};
    bool hasEnded = false;
};

using ModelOperations = std::vector<std::shared_ptr<const ModelOperation>>;

bool haveEnded(const ModelOperations& operations);

class ModelGpu {
public:
    /// Operations start in the order in which they were put here, so one that has to wait holds up all behind it.
    struct HardwareQueue {
        std::deque<std::shared_ptr<ModelOperation>> waiting;
        unsigned slotsTaken = 0;
        bool isBlocked = false;
        Nanos freeAt{};
    };
    struct Stream {
        HardwareQueue* queue = nullptr;
        int context = 0;
        bool isLegacy = false;
        bool isBlocking = true;
        std::shared_ptr<const ModelOperation> last{};
    };

    HardwareQueue& addQueue() { return queues_.emplace_back(); }
    Stream& addStream(const Stream& stream) { return streams_.emplace_back(stream); }

    std::shared_ptr<const ModelOperation> queue(Stream& stream, ModelOperation operation, Nanos now);
    /// What new work in the stream would wait for.
    [[nodiscard]] ModelOperations inFrontOf(const Stream& stream) const;
    /// With no context, that of all.
    [[nodiscard]] ModelOperations allWork(std::optional<int> context = {}) const;

    void advanceTo(Nanos now);
    /// When something will next start or end, unless an operation is released.
    [[nodiscard]] Nanos nextChange() const;

    static bool areOrdered(const Stream& first, const Stream& second);

private:
    struct Running {
        std::shared_ptr<ModelOperation> operation;
        HardwareQueue* queue;
    };

    [[nodiscard]] Nanos startOfNext(const HardwareQueue& queue) const;
    void startNext(HardwareQueue& queue, Nanos time);
    void end(std::list<Running>::iterator running);

    std::list<HardwareQueue> queues_;
    std::list<Stream> streams_;
    std::list<Running> running_;
    bool isFull_ = false;
    Nanos fullUntil_{};
};

} // namespace qs::test
