#include "ui/controls/setting_editor.hpp"

#include "core/base/error.hpp"
#include "core/base/quantity.hpp"
#include "ui/controls/chunk_zones.hpp"
#include "ui/controls/step_labels.hpp"
#include "ui/theme.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>

namespace qs::ui {
namespace {

using Kind = SettingSpec::Kind;

bool isUnbounded(std::string_view text) {
    return text == "never" || text == "off" || text == "none";
}

/// A position on a log scale.
double magnitudeOf(const std::string& text) {
    if (isUnbounded(text))
        return 1000;
    if (text.ends_with('%'))
        return std::stod(text);
    return std::log1p(text.ends_with('s') ? toMicros(parseDuration(text)) : static_cast<double>(parseCount(text)));
}

} // namespace

QStringList timeSteps(Nanos from) {
    QStringList steps;
    for (Nanos decade = from; decade < 1s; decade *= 10)
        for (const int tenths : {10, 15, 20, 30, 50, 70})
            steps << toQt(exactDuration(decade * tenths / 10));
    return steps << "1s";
}

QStringList choiceSteps(const SettingSpec& spec) {
    QStringList steps;
    for (const Choice& choice : spec.choices)
        steps << toQt(choice.name);
    return steps;
}

int SettingEditor::boxWidth(const QWidget& in) {
    return in.fontMetrics().horizontalAdvance('0') * 14;
}

SettingEditor::SettingEditor(const SettingSpec& spec, QStringList steps, Changed changed, const char* namePrefix)
    : spec_(spec), steps_(std::move(steps)), changed_(std::move(changed)), labelRow_(new QHBoxLayout),
      note_(hintLabel()), problem_(plainLabel()) {
    std::string help(spec.help);
    for (const Choice& choice : spec.choices)
        help.append("\n").append(choice.name).append(": ").append(choice.meaning);
    setToolTip(tooltip(help));

    QWidget* box = makeBox();
    box->setObjectName(namePrefix + toQt(spec.key));
    box->setAccessibleName(toQt(spec.label));
    box->setFixedWidth(boxWidth(*this));
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setVerticalSpacing(1);
    labelRow_->addWidget(plainLabel(toQt(spec.label)), 1);
    layout->addLayout(labelRow_, 0, 0);
    layout->addWidget(box, 0, 1);

    if (!steps_.isEmpty()) {
        slider_ = new QSlider(Qt::Horizontal);
        slider_->setObjectName(namePrefix + toQt(spec.key) + "Slider");
        slider_->setAccessibleName(toQt(spec.label));
        slider_->setRange(0, static_cast<int>(steps_.size()) - 1);
        slider_->setPageStep(spec.kind == Kind::TimeOrItems ? 3 : 1);
        connect(slider_, &QSlider::valueChanged, this, [this](int step) { report(steps_[step]); });
        layout->addWidget(slider_, 1, 0, 1, 2);
        if (spec.kind == Kind::Choice)
            layout->addWidget(new StepLabels(*slider_, steps_), 2, 0, 1, 2);
    }
    note_->setObjectName(namePrefix + toQt(spec.key) + "Note");
    problem_->setObjectName(namePrefix + toQt(spec.key) + "Problem");
    problem_->setProperty("problem", true);
    for (QLabel* label : {note_, problem_}) {
        label->setWordWrap(true);
        label->hide();
        layout->addWidget(label, std::max(layout->rowCount(), 3), 0, 1, 2);
    }
}

QWidget* SettingEditor::makeBox() {
    if (spec_.kind == Kind::Switch) {
        switch_ = new QCheckBox;
        connect(switch_, &QCheckBox::clicked, this, [this](bool on) { report(on ? "on" : "off"); });
        return switch_;
    }
    if (spec_.kind == Kind::Choice) {
        choice_ = new QComboBox;
        for (const Choice& choice : spec_.choices) {
            choice_->addItem(toQt(choice.name));
            choice_->setItemData(choice_->count() - 1, tooltip(choice.meaning), Qt::ToolTipRole);
        }
        connect(choice_, &QComboBox::textActivated, this, [this](const QString& name) { report(name); });
        return choice_;
    }
    line_ = new QLineEdit;
    line_->setAlignment(Qt::AlignRight);
    connect(line_, &QLineEdit::editingFinished, this, [this] { report(line_->text()); });
    return line_;
}

void SettingEditor::report(const QString& text) {
    try {
        changed_(text.toStdString());
        problem_->hide();
    } catch (const Error& error) {
        problem_->setText(toQt(error.what()) + ".");
        problem_->show();
    }
}

void SettingEditor::display(const Settings& settings) {
    const std::string text = spec_.format(settings);
    problem_->hide();
    if (switch_ != nullptr)
        switch_->setChecked(text == "on");
    if (line_ != nullptr)
        line_->setText(toQt(text));
    if (choice_ != nullptr) {
        choice_->setCurrentText(toQt(text));
        if (slider_ != nullptr || spec_.key == "workload")
            setNote(toQt(spec_.choices.at(static_cast<std::size_t>(choice_->currentIndex())).meaning));
    }
    // A chunk in items has no place on a scale of time until it has been measured.
    if (slider_ != nullptr && (spec_.kind != Kind::TimeOrItems || text.ends_with('s')) &&
        (choice_ != nullptr || text != "auto"))
        placeSlider(text.substr(text.find(':') + 1));
}

void SettingEditor::placeSlider(const std::string& text) {
    const auto distance = [&](const QString& step) {
        return spec_.kind == Kind::Choice ? static_cast<double>(step != toQt(text))
                                          : std::fabs(magnitudeOf(step.toStdString()) - magnitudeOf(text));
    };
    const QSignalBlocker blocker(slider_);
    slider_->setValue(
        static_cast<int>(std::ranges::min_element(std::as_const(steps_), {}, distance) - steps_.cbegin()));
    update();
}

void SettingEditor::addBesideLabel(QWidget* widget) {
    labelRow_->addWidget(widget);
}

void SettingEditor::addChunkZones() {
    std::vector<Nanos> times;
    for (const QString& step : steps_)
        times.push_back(isUnbounded(step.toStdString()) ? Nanos::max() : parseDuration(step.toStdString()));
    zones_ = new ChunkZones(*slider_, std::move(times));
    zones_->setObjectName(slider_->objectName() + "Zones");
    static_cast<QGridLayout*>(layout())->addWidget(zones_, 2, 0, 1, 2);
}

void SettingEditor::setMargin(Nanos margin) {
    zones_->setMargin(margin);
}

void SettingEditor::setNote(const QString& note) {
    note_->setText(note);
    note_->setVisible(!note.isEmpty());
}

} // namespace qs::ui
