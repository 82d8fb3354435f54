#include "ui/controls/control_panel.hpp"

#include "core/analysis/figures/trade_off.hpp"
#include "core/base/quantity.hpp"
#include "core/capture/session/gpu_claim.hpp"
#include "core/model/device/device_id.hpp"
#include "core/model/device/profile.hpp"
#include "core/model/settings/setting_rules.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/banner.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QFileInfo>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QSlider>
#include <QToolButton>
#include <QVBoxLayout>

namespace qs::ui {
namespace {

QStringList syncEverySteps() {
    QStringList steps;
    for (int count = 1; count <= 4096; count *= 2)
        steps << QString::number(count);
    return steps << "never";
}

} // namespace

ControlPanel::ControlPanel(Actions actions)
    : actions_(std::move(actions)), device_(new QComboBox), start_(new QPushButton), stop_(new QPushButton("Stop")) {
    device_->setObjectName("device");
    device_->setAccessibleName("Device");
    device_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    device_->setToolTip(
        tooltip("The GPU to measure. A simulated PC needs no GPU, and its figures say nothing about real hardware."));
    device_->addItem(kDefaultDevice, kDefaultDevice);
    for (const DeviceEntry& entry : simulatedDevices())
        device_->addItem(toQt(entry.id + "  " + entry.name), toQt(entry.id));
    connect(device_, &QComboBox::activated, this, [this] {
        followDevice();
        actions_.deviceChosen();
    });

    start_->setObjectName("start");
    start_->setProperty("primary", true);
    start_->setToolTip(tooltip("Run the workload (F5). The sliders take effect while it runs."));
    stop_->setObjectName("stop");
    stop_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    connect(start_, &QPushButton::clicked, this, actions_.start);
    connect(stop_, &QPushButton::clicked, this, actions_.stop);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(start_, 3);
    buttons->addWidget(stop_, 2);

    auto* scroll = new QScrollArea;
    scroll->setWidget(makeSettings());
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setFocusPolicy(Qt::NoFocus);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 10, 6, 10);
    layout->addWidget(plainLabel("Device"));
    layout->addWidget(device_);
    layout->addSpacing(4);
    layout->addWidget(scroll, 1);
    layout->addLayout(buttons);

    // One drag is one setting, so a change takes effect when the slider is let go.
    settle_.setSingleShot(true);
    settle_.setInterval(40ms);
    connect(&settle_, &QTimer::timeout, this, [this] {
        if (std::ranges::any_of(findChildren<QSlider*>(), &QSlider::isSliderDown))
            settle_.start();
        else
            actions_.settingsChanged();
    });
    countdown_.setSingleShot(true);
    connect(&countdown_, &QTimer::timeout, this, [this] { refreshStart(); });
    setSettings({});
    followDevice();
}

QWidget* ControlPanel::makeSettings() {
    auto* all = new QWidget;
    auto* outer = new QVBoxLayout(all);
    outer->setContentsMargins(0, 0, 2, 0);
    outer->setSpacing(12);
    kernel_ = new Banner("kernel");
    kernel_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred); // A long name wraps.
    outer->addWidget(kernel_);
    steering_ = new SteeringControls(
        [this](const SettingSpec& spec, const std::string& text) { setSettings(withEdit(settings_, spec, text)); });
    outer->addWidget(steering_);
    workloadSettings_ = new QWidget;
    outer->addWidget(workloadSettings_);
    outer->addStretch();

    auto* layout = new QVBoxLayout(workloadSettings_);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(12);
    addEditor(*layout, "workload");
    addEditor(*layout, "chunk", timeSteps(10us));
    editor("chunk").addChunkZones();
    adaptive_ = new QCheckBox("Adaptive");
    adaptive_->setObjectName("adaptive");
    adaptive_->setToolTip(tooltip("The pacer sizes each launch to take about this time, as it would in your program."));
    connect(adaptive_, &QCheckBox::clicked, this, [this](bool on) { setSettings(withPacer(settings_, on)); });
    editor("chunk").addBesideLabel(adaptive_);
    addEditor(*layout, "sync", choiceSteps(settingSpec("sync")));
    addEditor(*layout, "sync_every", syncEverySteps());
    addEditor(*layout, "ahead", {"0", "1", "2", "3", "4", "6", "8"});

    auto* rarer = new QWidget;
    auto* rarerLayout = new QVBoxLayout(rarer);
    rarerLayout->setContentsMargins(0, 0, 0, 0);
    for (const SettingSpec& spec : settingTable())
        if (!spec.internal && spec.kind != SettingSpec::Kind::File &&
            std::ranges::none_of(editors_, [&](const SettingEditor* shown) { return &shown->spec() == &spec; }))
            addEditor(*rarerLayout, spec.key);
    rarer->hide();

    auto* fold = new QToolButton;
    fold->setObjectName("more");
    fold->setText("More settings");
    fold->setCheckable(true);
    fold->setAutoRaise(true);
    fold->setArrowType(Qt::RightArrow);
    fold->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    connect(fold, &QToolButton::toggled, this, [fold, rarer](bool open) {
        fold->setArrowType(open ? Qt::DownArrow : Qt::RightArrow);
        rarer->setVisible(open);
    });
    layout->addWidget(fold);
    layout->addWidget(rarer);
    return all;
}

void ControlPanel::addEditor(QVBoxLayout& layout, std::string_view key, QStringList steps) {
    const SettingSpec& spec = settingSpec(key);
    layout.addWidget(
        editors_.emplace_back(new SettingEditor(spec, std::move(steps), [this, &spec](const std::string& text) {
            setSettings(withEdit(settings_, spec, text));
        })));
}

SettingEditor& ControlPanel::editor(std::string_view key) const {
    return **std::ranges::find(editors_, key, [](const SettingEditor* candidate) { return candidate->spec().key; });
}

void ControlPanel::setSettings(Settings settings) {
    const bool steers = program_ && program_->steering;
    settings.steering = steers ? settings.steering.value_or(Steering()) : std::optional<Steering>();
    if (settings != settings_)
        settle_.start();
    if (settings.chunk != settings_.chunk || settings.workload != settings_.workload || !running_)
        editor("chunk").setNote(running_ ? "Measuring…" : "A time, such as 2ms, or a count of items.");
    settings_ = std::move(settings);
    adaptive_->setChecked(std::holds_alternative<Adaptive>(settings_.chunk));
    showWork();
    for (SettingEditor* each : editors_)
        each->display(settings_);

    // A remembered setting must not act unseen.
    int changed = 0;
    for (auto rare = editors_.begin() + 5; rare != editors_.end(); ++rare)
        changed += (*rare)->spec().format(settings_) != (*rare)->spec().format({}) ? 1 : 0;
    findChild<QToolButton*>("more")->setText(changed > 0 ? QString("More settings (%1 changed)").arg(changed)
                                                         : "More settings");
    if (isVisible())
        actions_.sliderMoved();
}

void ControlPanel::showWork() {
    const Watchdog watchdog = watchdog_.asked(program_ ? program_->question : settings_.question());
    editor("chunk").setMargin(watchdog.margin());
    editor("workload").setVisible(settings_.kernel.empty());
    workloadSettings_->setVisible(!program_);
    steering_->setVisible(settings_.steering.has_value());
    steering_->display(settings_, watchdog);
    stop_->setToolTip(tooltip(program_ ? "Stop recording (Esc). The program runs on, as it was last steered."
                                       : "Drop the queued work and end the run (Esc)."));
    if (program_)
        kernel_->offer((settings_.steering ? "Steer " : "Watch ") + QFileInfo(program_->program).fileName(), "Close",
                       [this] { setProgram({}); }, &Theme::accent);
    else
        kernel_->offer(
            settings_.kernel.empty() ? "" : "Kernel: " + QFileInfo(toQt(settings_.kernel)).fileName(), "Close",
            [this] { setSettings(withChanges(settings_, "kernel=")); }, &Theme::accent);
    // A run of the engine can change to another kernel, but not to a program or back.
    kernel_->setEnabled(!running_ || !program_);
}

std::optional<WatchOrder> ControlPanel::program() const {
    std::optional<WatchOrder> order = program_;
    if (order) {
        order->steering = settings_.steering;
        order->followsControl = settings_.steering.has_value();
    }
    return order;
}

void ControlPanel::setProgram(std::optional<WatchOrder> program) {
    program_ = std::move(program);
    setSettings(settings_);
}

std::optional<Nanos> ControlPanel::chunkTime() const {
    if (settings_.steering)
        return askedChunk({.steering = settings_.steering->on(watchdog_.asked(program_->question))});
    return askedChunk(settings_);
}

void ControlPanel::goBackTo(const Settings& tried) {
    Settings settings = settings_;
    if (tried.steering) {
        settings.steering = tried.steering;
    } else {
        // A recording has only a kernel's base name, and a trial has bounds of its own.
        settings = withChanges(tried, "variant=none beside=none");
        std::tie(settings.kernel, settings.launches, settings.duration) =
            std::tie(settings_.kernel, settings_.launches, settings_.duration);
    }
    setSettings(allowedOn(settings, deviceIsSimulated()));
}

void ControlPanel::setWatchdog(const Watchdog& watchdog) {
    watchdog_ = watchdog;
    showWork();
}

void ControlPanel::showMeasuredChunk(const SegmentPlan& plan) {
    if (plan.settings.chunk != settings_.chunk || plan.settings.workload != settings_.workload ||
        !plan.coverage.settings)
        return;
    showChunk(plan.items, plan.itemName, plan.predicted);
}

void ControlPanel::showChunk(std::uint64_t items, const std::string& itemName, Nanos meanTime) {
    editor("chunk").setNote(toQt(formatItems(items, itemName) + " in " + formatDuration(meanTime) + " on average"));
    if (std::holds_alternative<std::uint64_t>(settings_.chunk))
        editor("chunk").placeSlider(exactDuration(meanTime));
}

std::string ControlPanel::device() const {
    return device_->currentData().toString().toStdString();
}

bool ControlPanel::deviceIsSimulated() const {
    return device().starts_with(kSimPrefix);
}

void ControlPanel::setGpus(const std::vector<DeviceEntry>& gpus) {
    int row = 0;
    for (const DeviceEntry& gpu : gpus) {
        if (device_->findData(toQt(gpu.id)) < 0)
            device_->insertItem(row, {}, toQt(gpu.id));
        device_->setItemText(row++, toQt(gpu.id + "  " + gpu.name));
    }
}

void ControlPanel::addDevice(const QString& id) {
    if (device_->findData(id) < 0)
        device_->addItem(id, id);
}

void ControlPanel::chooseDevice(const QString& id) {
    device_->setCurrentIndex(std::max(0, device_->findData(id)));
    followDevice();
}

void ControlPanel::followDevice() {
    editor("unguarded").setEnabled(deviceIsSimulated());
    setSettings(allowedOn(settings_, deviceIsSimulated()));
    refreshStart();
}

void ControlPanel::setRunning(bool running) {
    // Start has already sent these settings.
    if (running)
        settle_.stop();
    running_ = running;
    device_->setEnabled(!running);
    showWork();
    refreshStart();
}

void ControlPanel::refreshStart() {
    const auto pause = std::chrono::ceil<std::chrono::seconds>(deviceIsSimulated() ? 0ns : pauseLeftAfterReset());
    start_->setText(pause > 0s ? QString("GPU reset: wait %1 s").arg(pause.count()) : "Start");
    start_->setEnabled(!running_ && pause == 0s);
    stop_->setEnabled(running_);
    if (pause > 0s)
        countdown_.start(500ms);
}

} // namespace qs::ui
