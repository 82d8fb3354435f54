#include "ui/pages/report_view.hpp"

#include "core/report/report_text.hpp"
#include "ui/charts/report_chart.hpp"

#include <QEvent>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>

namespace qs::ui {

ReportView::ReportView(const std::string& name, FileDialogs& files)
    : controls_(new QHBoxLayout), export_(new QPushButton("Export CSV…")),
      sentence_(new Banner((name + "Sentence").c_str(), true)), progress_(new QProgressBar), introduction_(new QLabel),
      notes_(plainLabel({}, (name + "Notes").c_str())), charts_(new QHBoxLayout),
      table_(new TextTable((name + "Table").c_str(), "Results")) {
    export_->setObjectName(toQt(name + "Export"));
    connect(export_, &QPushButton::clicked, this, [this, &files] {
        const Report shown = report_.value();
        if (const QString path = files.askToSave("Export the table", {"CSV files", "csv"}, toQt(shown.id));
            !path.isEmpty())
            files.write(path,
                        [shown, path](const ExportProgress&) { writeWholeFile(path, reportsCsv({shown}, {}), true); });
    });
    controls_->addWidget(export_);
    progress_->setRange(0, 1000);
    progress_->setTextVisible(false);
    progress_->setMaximumHeight(8);
    progress_->setAccessibleName("Progress");
    introduction_->setObjectName(toQt(name + "Introduction"));
    introduction_->setTextFormat(Qt::RichText);
    introduction_->setWordWrap(true);
    introduction_->setAlignment(Qt::AlignTop);
    introduction_->setMargin(14);
    notes_->setWordWrap(true);
    notes_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    notes_->setMaximumHeight(6 * fontMetrics().height());
    notes_->setAlignment(Qt::AlignTop);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 8, 0, 0);
    layout->addLayout(controls_);
    layout->addWidget(sentence_);
    layout->addWidget(progress_);
    layout->addWidget(introduction_, 1);
    layout->addLayout(charts_, 6);
    layout->addWidget(table_, 5);
    layout->addWidget(notes_);
    showMessage({});
}

void ReportView::setIntroduction(const QString& text) {
    introduction_->setText(text);
}

void ReportView::addControl(QWidget* control, int stretch) {
    controls_->insertWidget(controls_->count() - 1, control, stretch);
}

QPushButton* ReportView::addButton(const char* name, const char* text, const std::function<void()>& action,
                                   bool needsAdvice) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setProperty("primary", buttons_.empty());
    connect(button, &QPushButton::clicked, this, action);
    addControl(button);
    buttons_.emplace_back(button, needsAdvice);
    refreshButtons();
    return button;
}

void ReportView::setIdle(bool idle) {
    idle_ = idle;
    refreshButtons();
}

void ReportView::refreshButtons() {
    for (const auto& [button, needsAdvice] : buttons_)
        button->setEnabled(needsAdvice ? report_ && (report_->advice || report_->programAdvice) : idle_);
    export_->setEnabled(report_.has_value());
}

void ReportView::showMessage(const QString& message, Banner::Colour colour) {
    report_.reset();
    sentence_->say(message, colour);
    progress_->hide();
    notes_->hide();
    table_->setColumns({}, -1);
    table_->hide();
    introduction_->show();
    drawCharts();
    refreshButtons();
}

void ReportView::showProgress(double share, const QString& doing) {
    if (report_)
        showMessage({});
    sentence_->say("Measuring… " + doing);
    progress_->setValue(static_cast<int>(share * 1000));
    progress_->show();
}

void ReportView::showReport(Report report) {
    showMessage((report.simulated ? "Simulated. " : "") + toQt(report.sentence),
                report.verdict ? Banner::colourOf(*report.verdict, report.withCaveat) : &Theme::accent);
    QStringList notes;
    for (const std::string& note : report.allNotes())
        notes << "• " + toQt(note);
    notes_->setText(notes.join('\n'));
    notes_->setToolTip(tooltip(notes_->text().toStdString()));
    notes_->setVisible(!notes.isEmpty());

    const auto cells = reportTable(report);
    std::vector<TextTable::Column> columns;
    for (const std::string& title : cells.front())
        columns.push_back(
            {toQt(title), tooltip("The median, and in brackets the least and the most that were measured.")});
    table_->setColumns(columns, -1);
    table_->horizontalHeader()->setStretchLastSection(true);
    for (const auto& row : std::span(cells).subspan(1))
        table_->addRow(row);
    table_->show();
    introduction_->hide();
    // A comparison's charts number its rows, and colour them by verdict.
    const bool judged = !report.rows.empty() && report.rows.front().verdict;
    table_->verticalHeader()->setVisible(judged && !report.rows.front().segment);
    for (int row = 0; judged && row < table_->rowCount(); ++row)
        table_->item(row, 1)->setData(
            Qt::DecorationRole, theme().*Banner::colourOf(*report.rows[row].verdict, report.rows[row].withCaveat));
    report_ = std::move(report);
    drawCharts();
    refreshButtons();
}

void ReportView::drawCharts() {
    while (const std::unique_ptr<QLayoutItem> item{charts_->takeAt(0)})
        delete item->widget();
    if (!report_ || report_->rows.empty())
        return;
    std::vector<std::size_t> charted;
    for (std::size_t column = 0; column < report_->columns.size(); ++column)
        if (report_->columns[column].charted && report_->isFilled(column))
            charted.push_back(column);
    for (const std::size_t column : charted) {
        const bool last = column == charted.back();
        charts_->addWidget(makeReportChart(*report_, column, last),
                           last && !report_->rows.front().series.empty() ? 13 : 10);
    }
}

void ReportView::changeEvent(QEvent* event) {
    // Not at once: Qt is still walking through the widgets that this would delete.
    if (event->type() == QEvent::PaletteChange)
        QTimer::singleShot(0, this, [this] { drawCharts(); });
}

} // namespace qs::ui
