#pragma once

#include "ui/charts/run_charts.hpp"
#include "ui/pages/findings_panel.hpp"
#include "ui/pages/headline.hpp"
#include "ui/pages/kernel_list.hpp"
#include "ui/pages/output_view.hpp"
#include "ui/timeline/selection_panel.hpp"
#include "ui/widgets/text_table.hpp"

#include <QElapsedTimer>

class QTabWidget;

namespace qs::ui {

/// One run, live or reopened: verdict, figures, charts, and a row for each setting.
class LivePage : public QWidget {
public:
    LivePage();

    void setRun(std::shared_ptr<SharedRun> run, bool live);
    /// Shows the one setting that a report of Tune or a check is about, with that report's judgement.
    void showAnswer(const Report& report, std::optional<Advice> advice);
    /// The run is now judged by another question. The view stays.
    void rejudge(std::optional<Report> answer, std::optional<Advice> advice);
    /// Where the source of the next run's findings may be.
    void setSourceFolders(QStringList folders) { sourceFolders_ = std::move(folders); }
    /// For those outside this page that take their room from it.
    void addNotice(const QWidget* notice) { notices_.push_back(notice); }
    void showWorstOf(const KernelFigures& kernel);
    /// Shows the Output tab from the next run on, and returns the file to write to. Throws Error.
    QString takeOutput();
    /// One frame of a live run.
    void refresh();
    void endLive();

    [[nodiscard]] RunCharts& charts() const { return *charts_; }

private:
    QWidget* makeChartButtons();
    void refreshText();
    void showEnding(const RunState& state);
    [[nodiscard]] QString messageWithoutSegments(const Run& run) const;
    void showVerdict(const Run& run, std::size_t shown, bool hasFindings);
    void showFindings(const Run& run, std::vector<Finding> findings);
    void showDetails(const Run& run, std::size_t shown);
    void showFigures(const Run& run, const Segment& segment);
    void showTab(QWidget* tab, bool shown);
    void listSegments(const Run& run);

    Banner* ending_;
    Headline* headline_;
    RunCharts* charts_;
    TextTable* segments_;
    FindingsPanel* findings_;
    KernelList* kernels_;
    TextTable* figures_;
    SelectionPanel* selection_;
    OutputView* output_;
    QTabWidget* details_;
    std::shared_ptr<SharedRun> run_;
    bool live_ = false;
    bool nextHasOutput_ = false;
    std::optional<std::size_t> chosenSegment_; ///< Empty: the latest.
    std::optional<Report> answer_;
    std::optional<Advice> advice_;
    QElapsedTimer sinceText_;
    QStringList sourceFolders_;
    std::vector<const QWidget*> notices_{ending_};
};

} // namespace qs::ui
