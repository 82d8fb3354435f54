#include "ui/help.hpp"

#include "core/base/version.hpp"
#include "core/jobs/self_test/self_test.hpp"
#include "ui/background.hpp"
#include "ui/manual_window.hpp"
#include "ui/widgets/text_dialog.hpp"

#include <QMessageBox>
#include <QProgressDialog>

namespace qs::ui {

void showManual(QWidget& parent) {
    (new ManualWindow(parent))->show();
}

void showSelfTest(QWidget& parent, const std::string& device) {
    QProgressDialog waiting("Watching and steering a small test program…", "Cancel", 0, 0, &parent);
    waiting.setWindowTitle("Self-test");
    Background background;
    const auto conclude = [&](const std::string& sentence, const std::string& details) {
        waiting.accept();
        showText(parent, "Self-test", QString::fromStdString(sentence), QString::fromStdString(details));
    };
    background.start([device](const Background::Cancelled& cancelled) { return runSelfTest(device, cancelled); },
                     [&](const SelfTest& test) { conclude(test.sentence(), test.details()); },
                     [&](const Error& error) { conclude(error.what(), ""); });
    waiting.exec();
}

void showAbout(QWidget& parent) {
    QMessageBox::about(&parent, "About QueueScope",
                       QString("<h3>QueueScope %1</h3><p>Shows how CUDA launches queue up, what waiting costs, and how "
                               "close the GPU watchdog is. "
                               "It changes no system setting and uses no network.</p><p>QueueScope's own source is "
                               "under the MIT licence. This window "
                               "program includes GPL libraries, so it comes under the GNU GPL, version 3, with no "
                               "warranty. The licences and the source "
                               "are installed beside the manual.</p>")
                           .arg(kVersion));
}

} // namespace qs::ui
