#pragma once

#include "ui/widgets/banner.hpp"
#include "ui/widgets/text_table.hpp"

namespace qs::ui {

/// "This PC": the chosen device's facts, or those stored in the open recording.
class MachinePage : public QWidget {
public:
    explicit MachinePage(const std::function<void()>& lookAgain);

    void showMachine(const Machine& machine, const QString& origin);

private:
    Banner* origin_;
    TextTable* facts_;
    QString asText_;
};

} // namespace qs::ui
