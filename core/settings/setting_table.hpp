#pragma once

#include "core/model/settings.hpp"

#include <span>
#include <vector>

namespace qs {

struct Choice {
    std::string_view name;
    std::string_view meaning;
};

/// One setting, defined once. Flags, tooltips, JSON, the recording and the settings file all come from here.
struct SettingSpec {
    enum class Kind { Choice, Switch, Count, Duration, TimeOrItems };

    std::string_view key; ///< The flag is this with hyphens.
    std::string_view label;
    Kind kind;
    std::string_view help;
    /// Throws Error, in words that do not name the setting.
    void (*parse)(std::string_view text, Settings& into);
    std::string (*format)(const Settings& settings);
    std::vector<Choice> choices{};

    [[nodiscard]] std::string flag() const;
};

std::span<const SettingSpec> settingTable();
const SettingSpec& settingSpec(std::string_view key);

/// The `queuescope run` command that repeats these settings.
std::string commandLine(std::string_view device, const Settings& settings);

/// A few words on what differs, to label a mark on the time axis: "chunk 5 ms, sync mode spin".
std::string describeChange(const Settings& before, const Settings& after);

/// Workload, chunk and sync mode, then whatever else is not at its default.
std::string describeSettings(const Settings& settings);

} // namespace qs
