#pragma once

#include "core/session/session.hpp"
#include "ui/controls/control_panel.hpp"
#include "ui/file_dialogs.hpp"
#include "ui/pages/live_page.hpp"
#include "ui/pages/machine_page.hpp"
#include "ui/preferences.hpp"

#include <QMainWindow>

namespace qs::ui {

/// Ties the controls and the pages to a session or an opened recording.
class MainWindow : public QMainWindow {
public:
    explicit MainWindow(EngineOptions engine = {});
    ~MainWindow() override;

    void openFile(const QString& path);

    [[nodiscard]] bool running() const { return session_ != nullptr; }
    [[nodiscard]] const SharedRun& shownRun() const { return *run_; }
    [[nodiscard]] LivePage& livePage() const { return *live_; }

private:
    void layOut();
    void addMenus();
    void tell(const QString& message, bool failed);
    void refreshTitleAndActions();

    void survey(bool fallBackToSimulator);
    void showDeviceBanner();
    void offerInterruptedRun();

    void start();
    void stop();
    void followSession();
    void showRun(std::shared_ptr<SharedRun> run, bool live);

    EngineOptions engine_;
    Preferences preferences_ = Preferences::load();
    FileDialogs files_;
    ControlPanel* controls_;
    Banner* deviceBanner_;
    Banner* notice_;
    QTabWidget* pages_;
    LivePage* live_;
    MachinePage* machine_;
    std::vector<QAction*> needIdle_;
    std::vector<QAction*> needRecording_;

    std::optional<QString> whyNoGpu_;
    std::shared_ptr<SharedRun> run_ = std::make_shared<SharedRun>();
    std::unique_ptr<Session> session_;
    QTimer frames_;
    Background surveying_;
    Background opening_;
    Background recovering_;
};

} // namespace qs::ui
