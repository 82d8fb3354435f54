#pragma once

// The stand-in runtime's GPU: the model, in real time and for any number of threads. Each stream has a hardware queue
// of its own. The model catches up whenever it is asked, so the times that it gives do not depend on a busy machine.

#include "tests/stand_in/tracer.hpp"
#include "tests/support/model_gpu.hpp"

#include <atomic>
#include <mutex>
#include <span>

namespace qs::stand_in {

using test::ModelOperation;
using test::ModelOperations;

/// What a call puts into a stream. If the operation has no `start`, it takes the work's time.
struct Submission {
    Work work;
    ModelOperation operation{};
};

struct Stream : StreamState {
    test::ModelGpu::Stream* model = nullptr;
    std::uint32_t number = 0;
    std::atomic<bool> destroyed = false;
    std::vector<Submission> captured{};
};

class Timetable {
public:
    Timetable() : legacy_(addStream(true)) { legacy_.model->isLegacy = true; }

    Stream& addStream(bool blocking);
    Stream& legacy() { return legacy_; }

    /// Blocks while the queue is full. Gives the last of the work.
    ModelOperations queue(Stream& stream, std::span<const Submission> all, std::uint32_t correlation,
                          std::uint32_t graph = 0);
    /// An event, which fills the queue as a launch does if it is timed. Or a wait for the operations `after`.
    ModelOperations mark(Stream& stream, bool takesSlot, ModelOperations after = {});
    ModelOperations inFrontOf(const Stream& stream);
    ModelOperations allWork();

    void catchUp();
    bool haveEnded(const ModelOperations& operations);
    /// A reset ends every wait.
    void waitFor(const ModelOperations& operations, bool sleeping);
    /// Under STAND_IN_WATCHDOG_MS, work that is still unfinished so long after it was queued resets the GPU.
    [[nodiscard]] bool wasReset() const { return wasReset_; }

private:
    using Lock = std::unique_lock<std::mutex>;

    Lock caughtUp();
    void advance();
    void addToBatch(ModelOperation& operation);
    void sendBatch();
    void waitUntil(Lock& lock, bool sleeping, const std::function<bool()>& isOver);
    void awaitRoom(Lock& lock, const Stream& stream);

    std::mutex mutex_;
    test::ModelGpu gpu_;
    std::list<Stream> streams_;
    std::deque<std::shared_ptr<const ModelOperation>> watched_;
    std::shared_ptr<ModelOperation> batch_; ///< It ends when the driver sends what is behind it.
    unsigned batched_ = 0;
    std::atomic<bool> wasReset_ = false;
    bool hearsHost_ = false;
    Stream& legacy_;
};

} // namespace qs::stand_in
