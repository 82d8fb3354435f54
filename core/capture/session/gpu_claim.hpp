#pragma once

#include "core/base/time.hpp"

#include <QLockFile>

#include <string>

namespace qs {

/// Windows shows a blue screen after five resets in a minute.
inline constexpr Nanos kPauseAfterReset = 60s;

/// The right to use one real GPU.
class GpuClaim {
public:
    enum class Use {
        Alone,   ///< The guard must know of all the work on the GPU.
        Watching ///< Any number of programs may be watched at once.
    };

    /// Throws Error with ExitCode::Refused if another QueueScope's use of the GPU rules this one out, or the pause
    /// after a reset is not over.
    GpuClaim(const std::string& gpuKey, Use use);

private:
    QLockFile lock_;
};

/// Kept on disk, so that restarting the program does not end the pause.
void noteGpuReset();
Nanos pauseLeftAfterReset();

} // namespace qs
