#pragma once

// Works out, for a program that is only watched, whether steering would split its long kernels. It makes no call to the
// driver, so the program is measured as it is.

#include "core/model/steered_kernels.hpp"
#include "core/wire/tap_records.hpp"

namespace qs::tap {

/// After the program has loaded this fatbin or PTX.
void noteImageForForecast(const void* image);

/// The kernel of this hash was launched in a way that steering cannot split.
void noteLaunchForForecast(std::uint64_t kernel, Obstacle obstacle);

/// `symbol` is null for anything but a kernel.
void noteWorkForForecast(const TapWork& work, const char* symbol);

/// Of the long kernels that are new since the last call. It compiles them, so it is for the tap's own thread and the
/// exit.
void tellForecasts();

} // namespace qs::tap
