#include "ui/own_work_dialogs.hpp"

#include "core/base/quantity.hpp"
#include "core/check/kit.hpp"
#include "core/settings/setting_table.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/form_dialog.hpp"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLineEdit>
#include <QProcess>
#include <QTemporaryDir>

namespace qs::ui {
namespace {

/// Windows' "Copy as path" puts quotes around it.
QString typedPath(const QLineEdit& line) {
    return QDir::fromNativeSeparators(line.text().trimmed().remove('"'));
}

QJsonObject workOf(const Settings& settings) {
    QJsonObject plan;
    for (const char* key : {"chunk", "sync", "sync_every", "ahead"})
        plan[key] = toQt(settingSpec(key).format(settings));
    if (settings.kernel.empty())
        plan["workload"] = toQt(settings.workload);
    else
        plan["kernel"] = QFileInfo(toQt(settings.kernel)).absoluteFilePath();
    return plan;
}

} // namespace

std::optional<WatchOrder> askWhatToWatch(QWidget& parent, FileDialogs& files, std::optional<Nanos> limit) {
    FormDialog dialog(parent, "Watch a program",
                      QString("Starts an unchanged CUDA program and charts its launches. ") + kUnguardedWarning,
                      "Start it");
    const QLineEdit* program = dialog.addFile("watchProgram", "Program", "", files);
    const QLineEdit* arguments = dialog.addLine("watchArguments", "Arguments", "");
    QLineEdit* limitLine = dialog.addLine("watchLimit", "Limit", "2s asks what a Windows PC would do");
    const QLineEdit* slower = dialog.addLine("watchSlower", "Slower", "10 asks what a card ten times slower would do");
    limitLine->setText(limit ? toQt(exactDuration(*limit)) : "");
    std::optional<WatchOrder> order;
    dialog.ask([&] {
        if (typedPath(*program).isEmpty())
            throw Error("Choose the program to watch.");
        Settings judged;
        settingSpec("limit").parse(limitLine->text().trimmed().isEmpty() ? "none" : limitLine->text().toStdString(),
                                   judged);
        const QFileInfo file(typedPath(*program));
        order = {file.filePath(), QProcess::splitCommand(arguments->text()), judged.limit,
                 slower->text().trimmed().isEmpty() ? 1 : parseSlower(slower->text().toStdString()),
                 file.isAbsolute() ? file.absolutePath() : QString()};
        return true;
    });
    return order;
}

QString askToMakeKit(QWidget& parent, FileDialogs& files, const Settings& settings) {
    FormDialog dialog(parent, "Make a client kit",
                      "The kit checks the settings at the left (" + toQt(describeSettings(settings)) +
                          ") on a client's PC, unless you name a program to watch there.",
                      "Save the kit as…");
    const std::array texts{
        std::pair{"vendor", dialog.addLine("kitVendor", "Your name", "shown to the client")},
        std::pair{"message", dialog.addLine("kitMessage", "Message", "why you ask for the check")},
        std::pair{"send_to", dialog.addLine("kitSendTo", "Send the result to", "an e-mail address, for instance")}};
    const QLineEdit* program = dialog.addLine("kitProgram", "Program to watch", "its full path on the client's PC");
    const QLineEdit* arguments = dialog.addLine("kitArguments", "Its arguments", "");
    const QLineEdit* cupti =
        dialog.addFile("kitCupti", "CUPTI library", "for watching on a PC with no CUDA toolkit", files);
    QString folder;
    dialog.ask([&] {
        QJsonObject plan = workOf(settings);
        if (!typedPath(*program).isEmpty())
            plan = {{"program", typedPath(*program)},
                    {"args", QJsonArray::fromStringList(QProcess::splitCommand(arguments->text()))}};
        for (const auto& [key, line] : texts)
            if (!line->text().trimmed().isEmpty())
                plan[key] = line->text();
        if (!typedPath(*cupti).isEmpty())
            plan["files"] = QJsonArray{QFileInfo(typedPath(*cupti)).absoluteFilePath()};
        const QString chosen = files.askToSave("Name the kit's folder", {"", ""}, "queuescope-kit");
        if (chosen.isEmpty())
            return false;
        const QTemporaryDir scratch;
        writeWholeFile(scratch.filePath("plan.json"), QJsonDocument(plan).toJson().toStdString(), false);
        makeKit(scratch.filePath("plan.json"), chosen, false);
        folder = chosen;
        return true;
    });
    return folder;
}

} // namespace qs::ui
