#include "ui/help.hpp"

#include "core/base/version.hpp"

#include <QMessageBox>
#include <QTextBrowser>

namespace qs::ui {

void showManual(QWidget& parent) {
    auto* manual = new QTextBrowser(&parent);
    manual->setObjectName("manualWindow");
    manual->setWindowFlag(Qt::Window);
    manual->setAttribute(Qt::WA_DeleteOnClose);
    manual->setWindowTitle("QueueScope manual (Alt+Left goes back)");
    manual->document()->setDocumentMargin(18);
    manual->setSource(QUrl("qrc:/docs/window.md"));
    manual->resize(860, 700);
    manual->show();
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
