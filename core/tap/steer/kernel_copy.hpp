#pragma once

#include "core/model/steered_kernels.hpp"
#include "core/ptx/pausable_copy.hpp"
#include "core/ptx/refusal.hpp"
#include "core/tap/steer/loaded_ptx.hpp"

#include <atomic>

namespace qs::tap {

/// One of the program's kernels in one context, on its way to having a pausable copy there. Any thread of that context
/// may take the next step.
class KernelCopy {
public:
    enum class State : std::uint8_t {
        New,
        Deferred, ///< It is one of NVIDIA's, which are compiled only once they have run long.
        Compiled,
        Loaded,
        Refused
    };

    KernelCopy(CUcontext itsContext, CUfunction launched) : context(itsContext), launched_(launched) {}

    [[nodiscard]] State state() const { return state_; }
    [[nodiscard]] bool exists() const { return state_ == State::Compiled || state_ == State::Loaded; }

    /// Makes the copy, in state New or Deferred. This does not wait for the GPU, unless the kernel's own launch would.
    void compile(const char* symbol, bool isKnownLong);
    /// Loads a Compiled copy. This can wait for all GPU work. The driver caches what it compiles between runs.
    void load();
    void unload();

    // Once it is compiled.
    [[nodiscard]] const ptx::PausableCopy& copy() const { return copy_; }
    [[nodiscard]] CUfunction original() const { return found_.function; }
    [[nodiscard]] const void* loadedAs() const { return state_ != State::New ? found_.loadedAs : nullptr; }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool polls() const { return polls_; }

    // Once it is loaded.
    [[nodiscard]] CUfunction function() const { return function_; }
    /// Sets the copy up as the original now is, for a launch with this much dynamic shared memory.
    bool allowShared(unsigned bytes);
    /// Whether the context's stack is deep enough for it. `load` sees to that.
    [[nodiscard]] bool hasStack() const;
    /// Queues copies of the original's `__constant__` variables.
    [[nodiscard]] bool updateConstants(CUstream stream) const;

    const CUcontext context;

private:
    struct Constant {
        CUdeviceptr to = 0;
        CUdeviceptr from = 0;
        std::size_t bytes = 0;
    };

    std::optional<SplitObstacle> makeCopy();
    std::optional<SplitObstacle> loadCopy();
    bool fillLinks();
    void deepenStack();
    void refuse(const SplitObstacle& obstacle);

    CUfunction launched_;
    std::atomic<State> state_ = State::New;
    std::atomic<bool> polls_ = false;
    std::mutex mutex_;
    std::string name_;
    FoundKernel found_;
    ptx::PausableCopy copy_;
    CUmodule module_ = nullptr;
    CUfunction function_ = nullptr;
    std::vector<Constant> constants_;
    std::atomic<std::size_t> stackBytes_ = 0; ///< The context's stack size limit, as this object last set it.
};

SplitObstacle obstacleFor(const ptx::Refusal& refusal);

/// What keeps a copy that could be made from being used, as far as its text shows.
std::optional<SplitObstacle> obstacleIn(const ptx::PausableCopy& copy);

/// Tells the recording and the status, once for each kernel and reason.
void tellLeftWhole(const char* kernel, const SplitObstacle& obstacle);

} // namespace qs::tap
