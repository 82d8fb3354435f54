#pragma once

// What a steered program, or its vendor, can learn of steering without a recording. docs/shipping.md describes it.

#include "core/model/steered_kernels.hpp"

#include <cstddef>

namespace qs::tap {

// Any thread may call these.

/// In these two, `why` is a whole sentence.
void noteInactive(const std::string& why);
void noteDefaultsApply(const std::string& why);
void noteLaunchSplit(const std::string& kernel);
void noteLeftWhole(const std::string& kernel, const SplitObstacle& obstacle);

/// Keeps the file that QUEUESCOPE_STATUS_FILE names up to date, if there is one.
void startStatusFile();

/// As queuescope_status does.
int writeStatus(char* json, std::size_t* size);

} // namespace qs::tap
