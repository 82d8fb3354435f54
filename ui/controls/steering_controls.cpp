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

/// `allowed` is what the limit leaves of `asked`, and `most` is what the share does.
void displayTime(SettingEditor& editor, std::optional<Nanos> asked, Nanos allowed, Nanos most, const QString& ifOff,
                 const QString& ifOn) {
    if (!asked)
        editor.placeSlider(allowed == Steering::kOff ? "off" : exactDuration(allowed));
    const Nanos inForce = std::min(allowed, most);
    QString note = inForce == Steering::kOff ? ifOff : ifOn.arg(toQt(formatDuration(inForce)));
    if (inForce < allowed)
        note += " The share allows no more.";
    else if (asked > allowed)
        note += " The limit allows no more.";
    editor.setNote(note);
}

} // namespace

SteeringControls::SteeringControls(const std::function<void(const SettingSpec&, const std::string&)>& changed) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(12);
    for (const SettingSpec& spec : steeringTable()) {
        editors_[spec.key] = new SettingEditor(
            spec, stepsOf(spec), [changed, &spec](const std::string& text) { changed(spec, text); }, "steer_");
        layout->addWidget(editors_[spec.key]);
    }
    editors_.at("chunk")->addChunkZones();
}

void SteeringControls::display(const Settings& settings, const Watchdog& watchdog) {
    const Steering asked = settings.steering.value_or(Steering());
    const Steering inForce = asked.on(watchdog);
    const bool rests = asked.sharePercent < Steering::kWholeShare;
    const Nanos most = rests ? Steering::kLongestWithShare : Nanos::max();
    SettingEditor& chunk = *editors_.at("chunk");
    // Under a limit, "off" has to be typed, so that no drag leaves a long kernel whole.
    chunk.setLastStep(watchdog.limit ? toQt(exactDuration(Steering::kLongest)) : "off");
    for (const auto& [key, editor] : editors_)
        editor->display(settings);
    chunk.setMargin(watchdog.margin());
    displayTime(chunk, asked.chunk, *inForce.chunk, most, "No kernel is split.",
                "Longer kernels are split into parts of about %1.");
    const Nanos queued = rests && inForce.queued == Steering::kOff ? Steering::kLongest : *inForce.queued;
    displayTime(*editors_.at("queued"), asked.queued, queued, most, "The program is never held back.",
                "It is held back while %1 of work is unfinished.");
    editors_.at("share")->setNote(rests ? "The GPU idles for the rest of the time." : "");
}

} // namespace qs::ui
