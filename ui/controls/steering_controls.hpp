#pragma once

#include "ui/controls/setting_editor.hpp"

#include <map>

namespace qs::ui {

/// The sliders of a steered program. Their object names begin with "steer_".
class SteeringControls : public QWidget {
public:
    /// `changed` gets the new text of one setting, and may throw Error.
    explicit SteeringControls(const std::function<void(const SettingSpec&, const std::string&)>& changed);

    /// The watchdog decides what "auto" comes to, and how long a chunk may be.
    void display(const Settings& settings, const Watchdog& watchdog);

private:
    std::map<std::string_view, SettingEditor*> editors_; ///< By the setting's key.
};

} // namespace qs::ui
