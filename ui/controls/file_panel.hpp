#pragma once

#include "core/model/run.hpp"
#include "ui/controls/setting_editor.hpp"
#include "ui/pages/kernel_list.hpp"

#include <QTimer>

namespace qs::ui {

/// The left side of the window while a file is open: what it is, what can be asked of it, and its kernels.
class FilePanel : public QWidget {
public:
    struct Actions {
        std::function<void(const WhatIf&)> ask;
        KernelList::Chosen kernelChosen;
        std::function<void()> close;
    };

    explicit FilePanel(const Actions& actions);

    [[nodiscard]] QString name() const;
    /// Asks nothing of it yet.
    void showFile(const QString& name, const Run& run);
    [[nodiscard]] WhatIf whatIf() const;

private:
    QWidget* makeSlower();
    void setSlower(double factor);

    QLabel* name_;
    QLabel* facts_;
    std::vector<SettingEditor*> editors_;
    QLineEdit* slowerLine_;
    QSlider* slowerSlider_;
    QLabel* slowerProblem_;
    KernelList* kernels_;
    Settings asked_;
    double slower_ = 1;
    std::pair<Settings, double> recorded_{{}, 1};
    std::pair<Settings, double> shown_;
    QTimer settle_;
};

} // namespace qs::ui
