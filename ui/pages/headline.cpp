#include "ui/pages/headline.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/base/quantity.hpp"

#include <QGridLayout>
#include <QLabel>

namespace qs::ui {
namespace {

QString noteFor(std::string_view metric, const Segment& segment) {
    if (metric == "exposure_ms")
        return segment.plan.watchdog.limit ? "of a " + toQt(formatDuration(*segment.plan.watchdog.limit)) + " limit"
                                           : "no watchdog";
    if (metric == "launches_per_s")
        return toQt(metricNamed("items_per_s").format(segment) + " " + segment.plan.itemName + "/s");
    return metric == "cpu_core_pct" ? "of one core" : "over " + toQt(formatDuration(segment.measured().length()));
}

} // namespace

Headline::Headline() : verdict_(new Banner("verdict", true)) {
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(verdict_, 0, 0, 1, 4);
    for (const char* key : {"exposure_ms", "gpu_busy_pct", "cpu_core_pct", "launches_per_s"}) {
        const Metric& metric = metricNamed(key);
        const Card card{key, plainLabel({}, key), hintLabel()};
        QFont large = font();
        large.setPointSizeF(large.pointSizeF() * 1.9);
        large.setWeight(QFont::DemiBold);
        card.value->setFont(large);
        card.note->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

        auto* frame = new QFrame;
        frame->setProperty("card", true);
        frame->setToolTip(tooltip(metric.meaning));
        frame->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        auto* inner = new QGridLayout(frame);
        inner->setContentsMargins(12, 5, 8, 4);
        inner->setVerticalSpacing(0);
        inner->addWidget(hintLabel(toQt(metric.label)), 0, 0, 1, 2);
        inner->addWidget(card.value, 1, 0);
        inner->addWidget(card.note, 1, 1);
        inner->setColumnStretch(1, 1);
        layout->addWidget(frame, 1, static_cast<int>(cards_.size()));
        layout->setColumnStretch(static_cast<int>(cards_.size()), 1);
        cards_.push_back(card);
    }
}

void Headline::showMessage(const QString& message) {
    verdict_->say(message);
    for (const Card& card : cards_) {
        card.value->setText("–");
        card.note->clear();
    }
}

void Headline::showSegment(const Run& run, std::size_t index, const Judgement& judgement, const Judgement& whole,
                           bool hasFindings) {
    const Segment& segment = run.segments[index];
    const bool anotherAtRisk = judgement.verdict != Verdict::AtRisk && whole.verdict == Verdict::AtRisk;
    verdict_->say((run.machine.simulated ? "Simulated. " : "") + toQt(sentenceOf(judgement)) +
                      (anotherAtRisk ? " Another setting in this run was at risk." : "") +
                      (hasFindings && judgement.verdict == Verdict::Safe ? " But see the findings below." : ""),
                  Banner::colourOf(judgement));
    for (const Card& card : cards_) {
        const Metric& metric = metricNamed(card.metric);
        const bool known = !std::holds_alternative<std::monostate>(metric.read(segment));
        card.value->setText(known ? toQt(metric.format(segment)) : "–");
        card.note->setText(known ? noteFor(card.metric, segment) : "not known");
    }
}

} // namespace qs::ui
