#pragma once

#include "ui/pages/finding_card.hpp"

#include <QScrollArea>

class QVBoxLayout;

namespace qs::ui {

/// A card for each of a run's findings.
class FindingsPanel : public QScrollArea {
public:
    explicit FindingsPanel(std::function<void(Span)> jumpTo);

    /// Their source is looked for among the files that the run's program was built from, and then in `folders`.
    void showFindings(const Run& run, std::vector<Finding> findings, const QStringList& folders);

private:
    std::function<void(Span)> jumpTo_;
    QVBoxLayout* list_;
    QLabel* none_;
    std::vector<FindingCard*> cards_;
    SourceFinder sources_;
    QStringList sourcesOfLastProgram_; ///< They serve when its recording is opened again.
};

} // namespace qs::ui
