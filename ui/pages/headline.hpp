#pragma once

#include "core/model/run.hpp"
#include "ui/widgets/banner.hpp"

namespace qs::ui {

/// The verdict and the four large figures of one segment.
class Headline : public QWidget {
public:
    Headline();

    void showMessage(const QString& message);
    /// `whole` is the judgement of the run or file that the segment is part of.
    void showSegment(const Run& run, std::size_t index, const Judgement& judgement, const Judgement& whole,
                     bool hasFindings);

private:
    struct Card {
        std::string_view metric;
        QLabel* value;
        QLabel* note;
    };

    Banner* verdict_;
    std::vector<Card> cards_;
};

} // namespace qs::ui
