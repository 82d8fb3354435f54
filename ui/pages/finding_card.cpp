#include "ui/pages/finding_card.hpp"

#include "ui/theme.hpp"
#include "ui/widgets/text_dialog.hpp"

#include <QDir>
#include <QGridLayout>
#include <QLabel>
#include <QToolButton>

namespace qs::ui {
namespace {

QString markedUp(const SourceLines& source, int marked, int columns) {
    QStringList rows;
    for (const QString& line : source.lines) {
        const int number = source.firstLine + static_cast<int>(rows.size());
        QString row = QString("%1 %2").arg(number, 4).arg(line);
        row = (row.size() > columns ? row.left(columns - 1) + "…" : row).toHtmlEscaped();
        rows << (number == marked ? "<b>" + row + "</b>" : row);
    }
    return "<pre>" + rows.join('\n') + "</pre>";
}

QToolButton* buttonFor(const char* name, const char* text) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setText(text);
    return button;
}

} // namespace

FindingCard::FindingCard(std::function<void(Span)> jumpTo)
    : jumpTo_(std::move(jumpTo)), heading_(headingLabel({})), cause_(plainLabel({}, "findingCause")),
      cure_(plainLabel({}, "findingCure")), source_(new QLabel), showFix_(buttonFor("showFix", "Show the code…")) {
    setProperty("card", true);
    heading_->setObjectName("findingHeading");
    for (QLabel* label : {heading_, cause_, cure_})
        label->setWordWrap(true);
    source_->setObjectName("findingSource");
    source_->setTextFormat(Qt::RichText);
    source_->setFont(smallFont(font()));
    source_->setAlignment(Qt::AlignTop);

    QToolButton* showEvidence = buttonFor("showEvidence", "Show on the charts");
    connect(showEvidence, &QToolButton::clicked, this, [this] { jumpTo_(finding_.evidence); });
    connect(showFix_, &QToolButton::clicked, this, [this] {
        showText(*window(), toQt(finding_.title()) + " (" + toQt(finding_.id) + ")",
                 toQt(finding_.place.empty() ? finding_.text() : finding_.place + "\n" + finding_.text()),
                 toQt(finding_.fix));
    });

    auto* top = new QHBoxLayout;
    top->addWidget(heading_, 1);
    top->addWidget(showFix_);
    top->addWidget(showEvidence);
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(10, 3, 4, 4);
    layout->setVerticalSpacing(1);
    layout->addLayout(top, 0, 0, 1, 2);
    layout->addWidget(cause_, 1, 0);
    layout->addWidget(cure_, 2, 0);
    layout->addWidget(source_, 1, 1, 3, 1);
    layout->setColumnStretch(0, 1);
    layout->setRowStretch(3, 1);
}

void FindingCard::present(Finding finding, const std::optional<SourceLines>& source, int line) {
    finding_ = std::move(finding);
    // The place begins with the line, if that is known, and otherwise with the call.
    const QString place = toQt(finding_.place).section(", ", 0, 0);
    heading_->setText((place.isEmpty() ? "" : place + ":  ") + toQt(finding_.title()));
    heading_->setToolTip(finding_.place.empty() ? "" : tooltip(finding_.place));
    cause_->setText(toQt(finding_.cause));
    cure_->setText("Cure: " + toQt(finding_.cure));
    cure_->setVisible(!finding_.cure.empty());
    showFix_->setVisible(!finding_.fix.empty());
    lines_ = source;
    line_ = line;
    fitSource();
    source_->setToolTip(
        source ? tooltip((QDir::toNativeSeparators(source->path) + "\n\n" + source->lines.join('\n')).toStdString())
               : "");
    source_->setVisible(source.has_value());
}

/// By the window's width, since the card's own would grow with the text.
void FindingCard::fitSource() {
    constexpr int kPixelsForEachColumn = 24;
    source_->setText(lines_ ? markedUp(*lines_, line_, window()->width() / kPixelsForEachColumn) : "");
}

void FindingCard::resizeEvent(QResizeEvent* /*event*/) {
    fitSource();
}

void FindingCard::mousePressEvent(QMouseEvent* /*event*/) {
    jumpTo_(finding_.evidence);
}

} // namespace qs::ui
