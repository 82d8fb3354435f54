#include "ui/pages/findings_panel.hpp"

#include "core/analysis/findings/site_words.hpp"
#include "ui/theme.hpp"

#include <QLabel>
#include <QVBoxLayout>

namespace qs::ui {

FindingsPanel::FindingsPanel(std::function<void(Span)> jumpTo)
    : jumpTo_(std::move(jumpTo)), list_(new QVBoxLayout(new QWidget)),
      none_(hintLabel("No findings for what is shown.")) {
    setObjectName("findings");
    setAccessibleName("Findings");
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setContentsMargins(0, 3, 0, 0);
    list_->setSpacing(3);
    list_->addWidget(none_);
    list_->addStretch(1);
    setWidget(list_->parentWidget());
}

void FindingsPanel::showFindings(const Run& run, std::vector<Finding> findings, const QStringList& folders) {
    if (!run.state.sourceFiles.empty())
        sourcesOfLastProgram_.clear();
    for (const std::string& file : run.state.sourceFiles)
        sourcesOfLastProgram_ << toQt(file);
    sources_.lookIn(run.state.sourceFiles.empty() ? folders + sourcesOfLastProgram_ : sourcesOfLastProgram_ + folders);

    none_->setVisible(findings.empty());
    while (cards_.size() < findings.size())
        list_->insertWidget(list_->count() - 1, cards_.emplace_back(new FindingCard(jumpTo_)));
    for (std::size_t index = 0; index < cards_.size(); ++index)
        cards_[index]->setVisible(index < findings.size());
    auto card = cards_.begin();
    for (Finding& finding : findings) {
        const StackFrame* site = callSiteOf(run, finding.site.stack);
        const int line = site != nullptr && site->file != kNone ? static_cast<int>(site->line) : 0;
        const auto source = line > 0
                                ? sources_.linesAround(toQt(run.name(site->file)), line, toQt(run.name(site->function)))
                                : std::nullopt;
        (*card++)->present(std::move(finding), source, line);
    }
}

} // namespace qs::ui
