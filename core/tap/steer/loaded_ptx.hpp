#pragma once

// The PTX of the modules and libraries that the program has loaded. Those themselves stay as they were shipped.

#include "core/ptx/image/shipped_ptx.hpp"
#include "core/ptx/syntax/module.hpp"
#include "core/tap/steer/own_calls.hpp"

#include <memory>
#include <mutex>

namespace qs::tap {

class LoadedPtx {
public:
    struct Parsed {
        explicit Parsed(ShippedPtx::Source read) : source(std::move(read)), module(source.text) {}

        ShippedPtx::Source source;
        ptx::Module module;
    };

    LoadedPtx(ShippedPtx shipped, bool isNvidias) : isOfNvidiasLibrary(isNvidias), shipped_(std::move(shipped)) {}

    /// What this function of the current context was built from, or null. Throws DamagedData.
    const Parsed* sourceOf(CUfunction function);

    const bool isOfNvidiasLibrary;

private:
    ShippedPtx shipped_;
    std::mutex mutex_;
    std::map<std::pair<unsigned, unsigned>, std::optional<Parsed>> parsed_; ///< By card and virtual architecture.
};

/// After the call that loaded it, on the same thread. A library has no context. The image is a fatbin or PTX.
void noteLoaded(const void* handle, CUcontext context, std::string_view image);
/// A context takes its modules with it, and their handles may be used again.
void forgetModulesIn(CUcontext context);
void noteUnloaded(const void* handle);

struct FoundKernel {
    CUfunction function = nullptr; ///< In the current context.
    CUmodule module = nullptr;
    std::shared_ptr<LoadedPtx> ptx{}; ///< Null if none came with it.
    const void* loadedAs = nullptr;   ///< The handle by which the program will unload it.
};

/// `launched` is a function or a library's kernel. This loads it into the context, as its launch would.
FoundKernel findKernel(CUfunction launched, const char* name);

} // namespace qs::tap
