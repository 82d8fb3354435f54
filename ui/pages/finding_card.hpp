#pragma once

#include "core/analysis/findings/finding.hpp"
#include "core/report/source_lines.hpp"

#include <QFrame>

#include <functional>

class QLabel;
class QToolButton;

namespace qs::ui {

/// One finding: its place, cause and cure, with the source around its line.
class FindingCard : public QFrame {
public:
    explicit FindingCard(std::function<void(Span)> jumpTo);

    /// `line` is the call site's, within `source`.
    void present(Finding finding, const std::optional<SourceLines>& source, int line);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitSource();

    std::function<void(Span)> jumpTo_;
    Finding finding_;
    std::optional<SourceLines> lines_;
    int line_ = 0;
    QLabel* heading_;
    QLabel* cause_;
    QLabel* cure_;
    QLabel* source_;
    QToolButton* showFix_;
};

} // namespace qs::ui
