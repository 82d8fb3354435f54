#pragma once

// Works out, for a program that is only watched, whether steering would split its long kernels. It makes no call to the
// driver, so the program is measured as it is.

#include "core/model/steered_kernels.hpp"
#include "core/wire/tap_records.hpp"

namespace qs::tap {

/// After the program has loaded this fatbin or PTX.
void noteImageForForecast(std::string_view image);
/// After it has loaded a cubin whose PTX steering would get from a compiler in Python. That takes too long to do here.
void notePythonCodeForForecast(std::string_view cubin);

/// The kernel of this hash was launched in a way that steering cannot split.
void noteLaunchForForecast(std::uint64_t kernel, Obstacle obstacle);

/// `symbol` is null for anything but a kernel.
void noteWorkForForecast(const TapWork& work, const char* symbol);

/// Writes a forecast for each long kernel that is new since the last call. This compiles them, so call it only on the
/// tap's own thread or at exit.
void tellForecasts();

} // namespace qs::tap
