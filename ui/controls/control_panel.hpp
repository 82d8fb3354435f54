#pragma once

#include "core/model/segment.hpp"
#include "ui/controls/setting_editor.hpp"

#include <QTimer>

class QPushButton;
class QVBoxLayout;

namespace qs::ui {

class Banner;

/// The left side of the window: device, settings, Start and Stop.
class ControlPanel : public QWidget {
public:
    struct Actions {
        std::function<void()> start;
        std::function<void()> stop;
        std::function<void()> settingsChanged;
        std::function<void()> deviceChosen;
    };

    explicit ControlPanel(Actions actions);

    [[nodiscard]] const Settings& settings() const { return settings_; }
    void setSettings(const Settings& settings);

    [[nodiscard]] std::string device() const;
    [[nodiscard]] bool deviceIsSimulated() const;
    void setGpus(const std::vector<DeviceEntry>& gpus);
    void chooseDevice(const QString& id);

    void setRunning(bool running);
    /// Shows the chunk in both items and time, if the plan is for the present chunk.
    void showMeasuredChunk(const SegmentPlan& plan);
    void showChunk(std::uint64_t items, const std::string& itemName, Nanos meanTime);

private:
    void addEditor(QVBoxLayout& layout, std::string_view key, QStringList steps = {});
    QWidget* makeSettings();
    SettingEditor& editor(std::string_view key) const;
    void followDevice();
    void refreshStart();

    Actions actions_;
    Settings settings_;
    QComboBox* device_;
    Banner* kernel_ = nullptr;
    QCheckBox* adaptive_ = nullptr;
    QPushButton* start_;
    QPushButton* stop_;
    std::vector<SettingEditor*> editors_;
    QTimer settle_;
    QTimer countdown_;
    bool running_ = false;
};

} // namespace qs::ui
