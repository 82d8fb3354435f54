#pragma once

// How settings bear on each other and on the device.

#include "core/model/settings/setting_table.hpp"

namespace qs {

/// Throws Error if the settings contradict each other or the device, or name a kernel description that is wrong.
void checkSettings(const Settings& settings, bool simulated);

/// The settings with the guard forced on, unless the device is simulated.
Settings allowedOn(Settings settings, bool simulated);

/// Changes one setting, and those that must follow it. Throws Error.
Settings withEdit(const Settings& settings, const SettingSpec& spec, const std::string& text);

/// The settings with the chunk's time as the pacer's target if `paced`, or else as a fixed time.
Settings withPacer(Settings settings, bool paced);

} // namespace qs
