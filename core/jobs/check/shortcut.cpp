#include "core/jobs/check/shortcut.hpp"

#include "core/base/error.hpp"

#include <QCoreApplication>
#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

namespace qs {

QString makeSteeringShortcut(const Plan& plan) {
    const QString commandLine = QStandardPaths::findExecutable("queuescope", {QCoreApplication::applicationDirPath()});
    if (commandLine.isEmpty())
        throw Error("The program queuescope is missing. Install QueueScope again.");
    const QFileInfo program(plan.programOnThisPc());
    // Any other dot, as in "app v1.2", is part of the name.
    const QString name = program.fileName().remove(
        QRegularExpression(R"(\.(exe|com|bat|cmd|sh|py|AppImage)$)", QRegularExpression::CaseInsensitiveOption));
    // The uninstaller finds it by the end of its name.
    return writeShortcut(
        {.name = name + " (with QueueScope)",
         .target = commandLine,
         .arguments = QStringList{"steer", "--no-record", "--", QDir::toNativeSeparators(program.absoluteFilePath())} +
                      plan.shortcutArguments.value_or(plan.arguments),
         .workingFolder = program.absolutePath(),
         .iconFrom = program.absoluteFilePath()},
        desktopFolder());
}

QString desktopFolder() {
    const QString desktop = QStandardPaths::writableLocation(QStandardPaths::DesktopLocation);
    return QFileInfo(desktop).isDir() ? desktop : QDir::homePath();
}

} // namespace qs
