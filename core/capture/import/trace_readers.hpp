#pragma once

#include "core/capture/import/foreign_trace.hpp"
#include "core/capture/import/traced_calls.hpp"

#include <QString>

#include <algorithm>

namespace qs {

/// Told the share done so far. It throws to cancel.
using ReadProgress = std::function<void(double share)>;

/// Says what is wrong, in words that follow the file's name.
class UnusableTrace : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

inline void requireUsable(bool condition, const char* otherwise) {
    if (!condition)
        throw UnusableTrace(otherwise);
}

// Each of these throws UnusableTrace, and whatever ForeignTrace throws.

/// Chrome trace JSON from PyTorch's profiler, plain or gzipped.
void readPyTorchTrace(const QString& path, ForeignTrace& trace, const ReadProgress& progress);
/// An SQLite export from Nsight Systems.
void readNsightTrace(const QString& path, ForeignTrace& trace, const ReadProgress& progress);

/// Throws UnusableTrace if the trace has no kernels. The message is `otherwise` if it has no launch calls either.
inline void requireKernels(const ForeignTrace& trace, const char* otherwise) {
    const auto isLaunch = [](const std::string* name) { return meaningOfCall(*name).call == TapCall::Launch; };
    requireUsable(
        trace.kernels() > 0 || std::ranges::none_of(trace.names(), isLaunch),
        "has launch calls, but no kernel's times. The profiler lost those: the program crashed or was killed, the GPU "
        "was reset, or the profiler is older than the driver. `queuescope watch` names a kernel that never ends");
    requireUsable(trace.kernels() > 0, otherwise);
}

} // namespace qs
