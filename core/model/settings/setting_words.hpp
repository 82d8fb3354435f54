#pragma once

#include "core/model/settings/settings.hpp"

namespace qs {

/// The `queuescope run` command that repeats these settings.
std::string commandLine(std::string_view device, const Settings& settings);

/// The `queuescope steer` or `queuescope watch` command that repeats these settings.
std::string programCommandLine(const Settings& settings, const std::vector<std::string>& program);

/// A few words on what differs, to label a mark on the time axis: "chunk 5 ms, sync mode spin".
std::string describeChange(const Settings& before, const Settings& after);

/// One text for each element of `all`, which lists only the settings that vary among them.
std::vector<std::string> describeDifferences(const std::vector<Settings>& all);

/// Workload, chunk and sync mode, then whatever else is not at its default.
std::string describeSettings(const Settings& settings);

} // namespace qs
