#pragma once

#include "core/capture/watch/watch.hpp"
#include "ui/controls/steering_controls.hpp"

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
        std::function<void()> sliderMoved; ///< At once, where settingsChanged waits until it is let go.
    };

    explicit ControlPanel(Actions actions);

    [[nodiscard]] const Settings& settings() const { return settings_; }
    void setSettings(Settings settings);

    /// A program takes the place of the workload. It has the sliders' steering.
    [[nodiscard]] std::optional<WatchOrder> program() const;
    void setProgram(std::optional<WatchOrder> program);
    /// Where the chunk's slider stands, if that is a time.
    [[nodiscard]] std::optional<Nanos> chunkTime() const;
    /// Takes over the sliders' part of settings that were tried.
    void goBackTo(const Settings& tried);
    /// That of the device.
    void setWatchdog(const Watchdog& watchdog);

    [[nodiscard]] std::string device() const;
    [[nodiscard]] bool deviceIsSimulated() const;
    void setGpus(const std::vector<DeviceEntry>& gpus);
    /// One that may not be in the list, such as a profile of the user's.
    void addDevice(const QString& id);
    void chooseDevice(const QString& id);

    void setRunning(bool running);
    /// Shows the chunk in both items and time, if the plan is for the present chunk.
    void showMeasuredChunk(const SegmentPlan& plan);
    void showChunk(std::uint64_t items, const std::string& itemName, Nanos meanTime);

private:
    void addEditor(QVBoxLayout& layout, std::string_view key, QStringList steps = {});
    QWidget* makeSettings();
    SettingEditor& editor(std::string_view key) const;
    void showWork();
    void followDevice();
    void refreshStart();

    Actions actions_;
    Settings settings_;
    std::optional<WatchOrder> program_;
    Watchdog watchdog_;
    QComboBox* device_;
    QWidget* workloadSettings_ = nullptr;
    SteeringControls* steering_ = nullptr;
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
