#include "ui/controls/steering_controls.hpp"

#include "core/base/quantity.hpp"
#include "ui/theme.hpp"

#include <QVBoxLayout>

namespace qs::ui {
namespace {

QStringList stepsOf(const SettingSpec& spec) {
    if (spec.kind != SettingSpec::Kind::Percent)
        return spec.choices.empty() ? timeSteps(1ms) << "off" : choiceSteps(spec);
    QStringList steps;
    for (std::uint32_t percent = 5; percent <= Steering::kWholeShare; percent += 5)
        steps << QString::number(percent) + '%';
    return steps;
}

void displayTime(SettingEditor& editor, std::optional<Nanos> asked, Nanos inForce, const QString& ifOff,
                 const QString& ifOn) {
    if (!asked)
        editor.placeSlider(inForce == Steering::kOff ? "off" : exactDuration(inForce));
    const QString note = inForce == Steering::kOff ? ifOff : ifOn.arg(toQt(formatDuration(inForce)));
    editor.setNote(note + (asked > inForce ? " The limit allows no more." : ""));
}

} // namespace

SteeringControls::SteeringControls(const std::function<void(const SettingSpec&, const std::string&)>& changed) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(12);
    for (const SettingSpec& spec : steeringTable()) {

        layout->addWidget(editors_.emplace_back(new SettingEditor(
            spec, stepsOf(spec), [changed, &spec](const std::string& text) { changed(spec, text); }, "steer_")));
    }
    editors_.front()->addChunkZones();
}

void SteeringControls::display(const Settings& settings, const Watchdog& watchdog) {
    const Steering asked = settings.steering.value_or(Steering());
    const Steering inForce = asked.on(watchdog);
    // Under a limit, "off" has to be typed, so that no drag leaves a long kernel whole.
    editors_.front()->setLastStep(watchdog.limit ? toQt(exactDuration(Steering::kLongest)) : "off");
    for (SettingEditor* editor : editors_)
        editor->display(settings);
    editors_.front()->setMargin(watchdog.margin());
    displayTime(*editors_.front(), asked.chunk, *inForce.chunk, "No kernel is split.",
                "Longer kernels are split into parts of about %1.");
    displayTime(*editors_.at(2), asked.queued, *inForce.queued, "The program is never held back.",
                "It is held back while %1 of work is unfinished.");
    editors_.back()->setNote(asked.sharePercent < Steering::kWholeShare ? "The GPU rests for the rest of the time."
                                                                        : "");
}

} // namespace qs::ui
