#include "core/tap/steer/kernel_copy.hpp"

#include "core/base/error.hpp"
#include "core/tap/captures.hpp"
#include "core/tap/sightings.hpp"
#include "core/tap/steer/status.hpp"

namespace qs::tap {
namespace {

Obstacle kindFor(ptx::Refusal::Reason reason) {
    using Reason = ptx::Refusal::Reason;
    switch (reason) {
    case Reason::NeedsOneLaunch: return Obstacle::WholeGrid;
    case Reason::OutsideCall: return Obstacle::OutsideCall;
    case Reason::FunctionPointer: return Obstacle::FunctionPointer;
    case Reason::TextureReference: return Obstacle::TextureReference;
    case Reason::ManyParameters: return Obstacle::ManyParameters;
    case Reason::Rounding: return Obstacle::Rounding;
    case Reason::WaitsUnpausably: return Obstacle::WaitsForBlocks;
    case Reason::NotUnderstood: break;
    }
    return Obstacle::NotUnderstood;
}

/// Empty if the driver refuses it.
std::string assembled(std::string ptx) {
    CUlinkState link = nullptr;
    if (cuda().LinkCreate(0, nullptr, nullptr, &link) != CUDA_SUCCESS)
        return "";
    const std::unique_ptr<CUlinkState_st, PFN_cuLinkDestroy_v5050> owned(link, cuda().LinkDestroy);
    void* code = nullptr;
    std::size_t bytes = 0;
    const bool succeeded = cuda().LinkAddData(link, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1, "check", 0, nullptr,
                                              nullptr) == CUDA_SUCCESS &&
                           cuda().LinkComplete(link, &code, &bytes) == CUDA_SUCCESS;
    return succeeded ? std::string(static_cast<const char*>(code), bytes) : "";
}

/// The program may have changed any other variable that holds a function's address.
bool isVirtualTable(const std::string& variable) {
    return variable.starts_with("_ZTV") || variable.starts_with("_ZTC");
}

std::size_t stackLimit() {
    std::size_t bytes = 0;
    cuda().CtxGetLimit(&bytes, CU_LIMIT_STACK_SIZE);
    return bytes;
}

} // namespace

SplitObstacle obstacleFor(const ptx::Refusal& refusal) {
    return {kindFor(refusal.reason()), refusal.what()};
}

std::optional<SplitObstacle> obstacleIn(const ptx::PausableCopy& copy) {
    for (const ptx::Link& link : copy.links)
        if (link.pointerAt && !isVirtualTable(link.variable))
            return SplitObstacle{Obstacle::FunctionPointer, link.variable};
    return std::nullopt;
}

void tellLeftWhole(const char* kernel, const SplitObstacle& obstacle) {
    static Sightings told;
    const TapLeftWhole record{.name = kernelNameFor(kernel),
                              .what = obstacle.what.empty() ? 0 : nameFor(obstacle.what, codeNames),
                              .obstacle = static_cast<std::uint64_t>(obstacle.kind)};
    if (!told.isNews(hashOf(bytesOf(record))))
        return;
    tell(record);
    noteLeftWhole(kernel != nullptr ? kernel : "", obstacle);
}

void KernelCopy::refuse(const SplitObstacle& obstacle) {
    state_ = State::Refused;
    tellLeftWhole(name_.c_str(), obstacle);
}

void KernelCopy::compile(const char* symbol, bool isKnownLong) {
    const std::scoped_lock lock(mutex_);
    if (state_ == State::New) {
        name_ = symbol != nullptr ? symbol : "";
        found_ = findKernel(launched_, name_.c_str());
    } else if (state_ != State::Deferred) {
        return;
    }
    if (found_.ptx && found_.ptx->isOfNvidiasLibrary && !isKnownLong) {
        state_ = State::Deferred;
        tellLeftWhole(name_.c_str(), {Obstacle::NvidiasLibrary});
    } else if (const std::optional<SplitObstacle> obstacle = makeCopy()) {
        refuse(*obstacle);
    } else {
        state_ = State::Compiled;
    }
}

std::optional<SplitObstacle> KernelCopy::makeCopy() try {
    const OwnCalls own;
    const LoadedPtx::Parsed* parsed = found_.ptx ? found_.ptx->sourceOf(found_.function) : nullptr;
    if (parsed == nullptr)
        return SplitObstacle{Obstacle::NoPtx};
    const unsigned registers = ptx::registersAtSameOccupancy(
        static_cast<unsigned>(attributeOf(found_.function, CU_FUNC_ATTRIBUTE_NUM_REGS)),
        static_cast<unsigned>(cardAttribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)));
    copy_ = ptx::pausableCopyOf(parsed->module, name_, {.mostRegisters = registers});
    polls_ = copy_.mayWait;
    if (std::optional<SplitObstacle> obstacle = obstacleIn(copy_))
        return obstacle;
    if (std::optional<ptx::RoundingCheck> check = std::exchange(copy_.roundingCheck, std::nullopt)) {
        const std::string asWritten = assembled(std::move(check->asWritten));
        if (asWritten.empty() || asWritten != assembled(std::move(check->unfused)))
            return SplitObstacle{asWritten.empty() ? Obstacle::PtxRefused : Obstacle::Rounding};
    }
    // The original's options, such as --fmad=false, come with its entry. The copy has nothing for a debugger.
    if (parsed->source.entry && !parsed->module.isDebug)
        copy_.ptx = parsed->source.entry->aloneWith(copy_.ptx);
    return std::nullopt;
} catch (const ptx::Refusal& refusal) {
    polls_ = refusal.reason() == ptx::Refusal::Reason::WaitsUnpausably;
    return obstacleFor(refusal);
} catch (const std::bad_alloc&) {
    return SplitObstacle{Obstacle::NoMemory};
} catch (const std::exception& error) {
    return SplitObstacle{Obstacle::NotUnderstood, error.what()};
}

void KernelCopy::load() {
    const std::scoped_lock lock(mutex_);
    const OwnCalls own;
    const std::optional<SplitObstacle> obstacle = state_ == State::Compiled ? loadCopy() : std::nullopt;
    if (obstacle) {
        refuse(*obstacle);
    } else if (exists()) {
        deepenStack();
        state_ = State::Loaded;
    }
}

std::optional<SplitObstacle> KernelCopy::loadCopy() {
    CUresult result = cuda().ModuleLoadData(&module_, copy_.ptx.c_str());
    result = result == CUDA_SUCCESS ? cuda().ModuleGetFunction(&function_, module_, name_.c_str()) : result;
    if (result != CUDA_SUCCESS)
        return SplitObstacle{result == CUDA_ERROR_OUT_OF_MEMORY ? Obstacle::NoMemory : Obstacle::PtxRefused};
    for (const std::string& name : copy_.constants) {
        Constant& constant = constants_.emplace_back();
        if (cuda().ModuleGetGlobal(&constant.from, &constant.bytes, found_.module, name.c_str()) != CUDA_SUCCESS ||
            cuda().ModuleGetGlobal(&constant.to, nullptr, module_, name.c_str()) != CUDA_SUCCESS)
            return SplitObstacle{Obstacle::CopyUnfit};
    }
    return fillLinks() ? std::nullopt : std::optional(SplitObstacle{Obstacle::CopyUnfit});
}

bool KernelCopy::fillLinks() {
    if (copy_.links.empty())
        return true;
    std::vector<CUdeviceptr> addresses(copy_.links.size());
    CUdeviceptr table = 0;
    CUresult result = cuda().ModuleGetGlobal(&table, nullptr, module_, std::string(ptx::kLinkTable).c_str());
    for (std::size_t index = 0; index < addresses.size() && result == CUDA_SUCCESS; ++index)
        result = cuda().ModuleGetGlobal(&addresses[index], nullptr, found_.module, copy_.links[index].variable.c_str());
    if (result != CUDA_SUCCESS)
        return false;
    return OwnStream().run([&](CUstream stream) {
        constexpr std::size_t kBytes = sizeof(CUdeviceptr);
        result = cuda().MemcpyHtoDAsync(table, addresses.data(), addresses.size() * kBytes, stream);
        for (std::size_t index = 0; index < addresses.size() && result == CUDA_SUCCESS; ++index)
            if (const std::optional<std::uint64_t> offset = copy_.links[index].pointerAt)
                result = cuda().MemcpyDtoDAsync(table + index * kBytes, addresses[index] + *offset, kBytes, stream);
        return result;
    });
}

/// The copy's frames are larger than the original's, and the context's limit is all that a recursion has.
void KernelCopy::deepenStack() {
    // The limit that the program chose, and the last that steering made of it. Several kernels must not multiply it.
    static auto* const limits = new std::map<CUcontext, std::pair<std::size_t, std::size_t>>;
    static std::mutex limiting;
    if (hasStack() || anyCaptureIsOpen())
        return;
    const std::scoped_lock lock(limiting);
    auto& [programs, ours] = (*limits)[context];
    programs = stackLimit() != ours ? stackLimit() : programs;
    const std::size_t needed =
        2 * programs + static_cast<std::size_t>(attributeOf(function_, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
    if (needed <= stackLimit() || cuda().CtxSetLimit(CU_LIMIT_STACK_SIZE, needed) == CUDA_SUCCESS)
        stackBytes_ = ours = stackLimit();
}

bool KernelCopy::hasStack() const {
    return !copy_.mayRecurse || stackLimit() == stackBytes_;
}

void KernelCopy::unload() {
    const std::scoped_lock lock(mutex_);
    state_ = State::Refused;
    if (const OwnCallsIn own(context); module_ != nullptr)
        cuda().ModuleUnload(std::exchange(module_, nullptr));
}

bool KernelCopy::allowShared(unsigned bytes) {
    constexpr auto kMost = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    constexpr auto kCarveout = CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
    const auto wanted = static_cast<int>(bytes);
    // The limit only rises, since another launch may still need more.
    if (wanted > attributeOf(function_, kMost) && cuda().FuncSetAttribute(function_, kMost, wanted) != CUDA_SUCCESS)
        return false;
    const int carveout = attributeOf(found_.function, kCarveout);
    return carveout == attributeOf(function_, kCarveout) ||
           cuda().FuncSetAttribute(function_, kCarveout, carveout) == CUDA_SUCCESS;
}

bool KernelCopy::updateConstants(CUstream stream) const {
    return std::ranges::all_of(constants_, [&](const Constant& constant) {
        return cuda().MemcpyDtoDAsync(constant.to, constant.from, constant.bytes, stream) == CUDA_SUCCESS;
    });
}

} // namespace qs::tap
