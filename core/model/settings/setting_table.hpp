#pragma once

#include "core/model/settings/settings.hpp"

#include <span>
#include <vector>

namespace qs {

inline constexpr std::string_view kAdaptivePrefix = "auto:";

struct Choice {
    std::string_view name;
    std::string_view meaning;
};

/// One setting, defined once. Flags, tooltips, JSON, the recording and the settings file all come from here.
struct SettingSpec {
    enum class Kind { Choice, Switch, Count, Duration, TimeOrItems, File, Percent };

    template <class... Types>
    using MemberOfType = std::variant<Types Settings::*...>;

    std::string_view key; ///< The flag is this with hyphens.
    MemberOfType<std::string, bool, std::uint32_t, std::optional<std::uint64_t>, Nanos, std::optional<Nanos>, Chunk,
                 Flush, Memory, Variant>
        member;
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

/// The specs of the fields of Settings::steering. These have no `member`.
std::span<const SettingSpec> steeringTable();

/// Lays "sync=poll chunk=2ms" over the settings. Throws Error.
Settings withChanges(Settings settings, std::string_view changes);

} // namespace qs
