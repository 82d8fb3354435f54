#include "ui/file_dialogs.hpp"

#include "ui/theme.hpp"

#include <QDir>
#include <QProgressDialog>
#include <QTimer>

namespace qs::ui {

QStringList FileDialogs::ask(FileQuestion question) {
    const bool fromLastFolder = question.folder.isEmpty();
    if (fromLastFolder)
        question.folder = lastFolder_;
    QStringList paths = askForFiles(window_, question);
    if (fromLastFolder && !paths.isEmpty())
        lastFolder_ = QFileInfo(paths.front()).absolutePath();
    return paths;
}

QStringList FileDialogs::askToOpen(const QString& title, FileKind kind, bool several, const QString& folder) {
    return ask({several ? FileQuestion::Purpose::OpenSeveral : FileQuestion::Purpose::OpenOne, title, kind, folder});
}

QString FileDialogs::askToSave(const QString& title, FileKind kind, const QString& baseName) {
    const QString ending = *kind.suffix == '\0' ? QString() : QString(".") + kind.suffix;
    for (QString suggested = baseName + ending;;) {
        QString path = ask({FileQuestion::Purpose::Save, title, kind, {}, suggested}).value(0);
        if (path.isEmpty() || path.endsWith(ending, Qt::CaseInsensitive))
            return path;
        // The dialog took the "2" of "v1.2" for an ending, and so did not ask about replacing the real name.
        if (!QFileInfo::exists(path + ending))
            return path + ending;
        suggested = QFileInfo(path + ending).fileName();
    }
}

void FileDialogs::write(const QString& path, const std::function<void(const ExportProgress&)>& write,
                        const std::function<void()>& done) {
    constexpr int kSteps = 1000;
    struct Shared {
        std::atomic<int> step = 0;
        std::atomic<bool> cancelled = false;
    };
    const auto shared = std::make_shared<Shared>();
    auto* dialog = new QProgressDialog("Writing the file…", "Cancel", 0, kSteps, &window_);
    dialog->setWindowModality(Qt::WindowModal);
    dialog->setAutoReset(false);
    QObject::connect(dialog, &QProgressDialog::canceled, dialog, [shared] { shared->cancelled = true; });
    auto* poll = new QTimer(dialog);
    QObject::connect(poll, &QTimer::timeout, dialog,
                     [dialog, shared] { shared->cancelled ? void() : dialog->setValue(shared->step); });
    poll->start(100ms);
    // Shown and hidden again at once, it would leave Qt with no active window, and so with no shortcuts.
    dialog->setMinimumDuration(400);
    dialog->setValue(0);

    const auto finish = [this, dialog, poll](const QString& message, bool failed) {
        poll->stop();
        dialog->reset();
        dialog->hide();
        dialog->deleteLater();
        report_(message, failed);
    };
    writing_.start(
        [write, shared](const Background::Cancelled& closing) {
            write([&](double share) {
                shared->step = static_cast<int>(share * kSteps);
                return !shared->cancelled && !closing();
            });
            return true;
        },
        [finish, path, done](bool) {
            finish("Saved " + QDir::toNativeSeparators(path), false);
            if (done)
                done();
        },
        [finish, shared](const Error& error) { finish(toQt(error.what()), !shared->cancelled); });
}

} // namespace qs::ui
