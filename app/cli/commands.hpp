#pragma once

#include "core/base/error.hpp"
#include "core/engine/device_id.hpp"

#include <map>
#include <optional>
#include <vector>

namespace qs::cli {

/// The command line as typed. Each command reads the fields that it offers.
struct Arguments {
    std::optional<std::string> device;
    std::map<std::string, std::string> settings; ///< By SettingSpec::key.
    std::string input;
    std::optional<std::string> output;
    std::optional<std::string> csv;
    std::optional<std::string> jsonOut;
    bool json = false;
    bool excel = false;
    bool force = false;
};

// Each throws Error.
ExitCode infoCommand(const Arguments& arguments);
ExitCode runCommand(const Arguments& arguments);
ExitCode showCommand(const Arguments& arguments);
ExitCode exportCommand(const Arguments& arguments);

} // namespace qs::cli
