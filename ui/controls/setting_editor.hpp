#pragma once

#include "core/model/settings/setting_table.hpp"

#include <QWidget>

#include <functional>

class QCheckBox;
class QComboBox;
class QHBoxLayout;
class QLabel;
class QLineEdit;
class QSlider;

namespace qs::ui {

class ChunkZones;

/// Six to a decade, up to a second.
QStringList timeSteps(Nanos from);
QStringList choiceSteps(const SettingSpec& spec);

/// The widgets for one setting, built from its definition. Its box is named after the setting's key, and its slider
/// has "Slider" added to that.
class SettingEditor : public QWidget {
public:
    /// Gets the text of a new value. It throws Error for a bad one, which is then shown under the box.
    using Changed = std::function<void(const std::string& text)>;

    /// With `steps` there is a slider over those values as well.
    SettingEditor(const SettingSpec& spec, QStringList steps, Changed changed, const char* namePrefix = "");

    static int boxWidth(const QWidget& in);

    [[nodiscard]] const SettingSpec& spec() const { return spec_; }
    void display(const Settings& settings);
    void addBesideLabel(QWidget* widget);
    /// Shades the slider by what a launch of each time does.
    void addChunkZones();
    void setMargin(Nanos margin);
    void setNote(const QString& note);
    void setLastStep(const QString& step) { steps_.back() = step; }
    /// Moves the slider to the step nearest this value, without reporting a change.
    void placeSlider(const std::string& text);

private:
    QWidget* makeBox();
    void report(const QString& text);

    const SettingSpec& spec_;
    QStringList steps_;
    Changed changed_;
    QHBoxLayout* labelRow_;
    QComboBox* choice_ = nullptr;
    QCheckBox* switch_ = nullptr;
    QLineEdit* line_ = nullptr;
    QSlider* slider_ = nullptr;
    ChunkZones* zones_ = nullptr;
    QLabel* note_;
    QLabel* problem_;
};

} // namespace qs::ui
