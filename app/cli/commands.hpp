#pragma once

#include "core/base/error.hpp"
#include "core/model/device/device_id.hpp"

#include <map>
#include <optional>
#include <vector>

namespace qs::cli {

/// The command line as typed. Each command reads the fields that it offers.
struct Arguments {
    std::optional<std::string> device;
    std::map<std::string, std::string> settings; ///< By SettingSpec::key.
    std::map<std::string, std::string> steering; ///< The same.
    std::vector<std::string> words;              ///< The positional arguments.
    std::vector<std::string> failOn;
    std::optional<std::string> goal;
    std::optional<std::string> slower;
    std::optional<std::string> range;
    std::optional<std::string> plan;
    std::optional<std::string> setup;
    std::optional<std::string> save;
    std::optional<std::string> load;
    std::optional<std::string> output;
    std::optional<std::string> csv;
    std::optional<std::string> trace;
    std::optional<std::string> html;
    std::optional<std::string> jsonOut;
    bool json = false;
    bool excel = false;
    bool launchRows = false;
    bool settingRows = false;
    bool details = false;
    bool allowWatch = false;
    bool shortcut = false;
    bool noRecord = false;
    bool force = false;
};

// Each throws Error.
ExitCode infoCommand(const Arguments& arguments);
ExitCode selfTestCommand(const Arguments& arguments);
ExitCode runCommand(const Arguments& arguments);
ExitCode experimentCommand(const Arguments& arguments);
ExitCode tuneCommand(const Arguments& arguments);
ExitCode watchCommand(const Arguments& arguments);
ExitCode steerCommand(const Arguments& arguments);
ExitCode checkCommand(const Arguments& arguments);
ExitCode kitCommand(const Arguments& arguments);
ExitCode showCommand(const Arguments& arguments);
ExitCode compareCommand(const Arguments& arguments);
ExitCode exportCommand(const Arguments& arguments);
ExitCode importCommand(const Arguments& arguments);

} // namespace qs::cli
