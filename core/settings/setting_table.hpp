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
    enum class Kind { Choice, Switch, Count, Duration, TimeOrItems, File };

    std::string_view key; ///< The flag is this with hyphens.
    std::string_view label;
    Kind kind;
    std::string_view help;
    /// Throws Error, in words that do not name the setting.
    void (*parse)(std::string_view text, Settings& into);
    std::string (*format)(const Settings& settings);
    std::vector<Choice> choices{};
    bool internal = false; ///< Only experiments set it.

    [[nodiscard]] std::string flag() const;
};

std::span<const SettingSpec> settingTable();
const SettingSpec& settingSpec(std::string_view key);

/// Lays "sync=poll chunk=2ms" over the settings. Throws Error.
Settings withChanges(Settings settings, std::string_view changes);

/// Throws Error if the settings contradict each other or the device, or name a kernel description that is wrong.
void checkSettings(const Settings& settings, bool simulated);

/// The `queuescope run` command that repeats these settings.
std::string commandLine(std::string_view device, const Settings& settings);

/// A few words on what differs, to label a mark on the time axis: "chunk 5 ms, sync mode spin".
std::string describeChange(const Settings& before, const Settings& after);

/// Workload, chunk and sync mode, then whatever else is not at its default.
std::string describeSettings(const Settings& settings);

} // namespace qs
