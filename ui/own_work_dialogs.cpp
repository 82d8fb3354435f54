#include "ui/own_work_dialogs.hpp"

#include "core/base/quantity.hpp"
#include "core/model/settings/setting_table.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/form_dialog.hpp"

#include <QCheckBox>
#include <QDir>
#include <QLineEdit>
#include <QProcess>

namespace qs::ui {
namespace {

/// Windows' "Copy as path" puts quotes around it.
QString typedPath(const QLineEdit& line) {
    return QDir::fromNativeSeparators(line.text().trimmed().remove('"'));
}

Settings asShipped(Settings settings, const QString& chunk) {
    if (chunk.trimmed().isEmpty())
        throw Error(
            "Give the chunk that you ship today, as a count of items. A time suits only a program that paces itself.");
    settingSpec("chunk").parse(chunk.toStdString(), settings);
    return settings;
}

QStringList environmentIn(const QLineEdit& line) {
    QStringList entries = QProcess::splitCommand(line.text());
    for (const QString& entry : entries)
        if (entry.indexOf('=') < 1)
            throw Error("\"" + printable(entry.toStdString()) +
                        "\" is no NAME=VALUE. Put double quotes around a value with spaces.");
    return entries;
}

} // namespace

std::optional<WatchOrder> askWhatToStart(QWidget& parent, FileDialogs& files, const Question& question,
                                         RecentProgram& typed) {
    FormDialog dialog(parent, "Steer or watch a program",
                      "Starts an unchanged CUDA program and charts its launches. If one that is only watched, or a "
                      "kernel that cannot be "
                      "split, trips the watchdog, the screen may go black for a moment.",
                      "Start it");
    QLineEdit* program = dialog.addFile("watchProgram", "Program", "", files);
    QLineEdit* arguments = dialog.addLine("watchArguments", "Arguments", "");
    QLineEdit* folder = dialog.addLine("watchFolder", "Working folder", "the program's own");
    const QLineEdit* environment =
        dialog.addLine("watchEnvironment", "Environment", "NAME=VALUE OTHER=\"with spaces\"");
    QLineEdit* limitLine = dialog.addLine("watchLimit", "Limit", "2s asks what a Windows PC would do");
    const QLineEdit* slower = dialog.addLine("watchSlower", "Slower", "10 asks what a card ten times slower would do");
    const QCheckBox* steer =
        dialog.addSwitch("watchSteer", "Steer it with the sliders. Otherwise it is only watched.", typed.steered);
    program->setText(QDir::toNativeSeparators(typed.path));
    arguments->setText(typed.arguments);
    folder->setText(QDir::toNativeSeparators(typed.workingFolder));
    limitLine->setText(typed.path.isEmpty() && question.limit ? toQt(exactDuration(*question.limit)) : typed.limit);
    std::optional<WatchOrder> order;
    dialog.ask([&] {
        if (typedPath(*program).isEmpty())
            throw Error("Choose the program to start.");
        if (!typedPath(*folder).isEmpty() && !QFileInfo(typedPath(*folder)).isDir())
            throw Error("The working folder does not exist.");
        Settings judged;
        settingSpec("limit").parse(limitLine->text().trimmed().isEmpty() ? "none" : limitLine->text().toStdString(),
                                   judged);
        const QFileInfo file(typedPath(*program));
        const QString usualFolder = file.isAbsolute() ? file.absolutePath() : QString();
        order = {.program = file.filePath(),
                 .arguments = QProcess::splitCommand(arguments->text()),
                 .question = {judged.limit, question.assumePreemption},
                 .slower = slower->text().trimmed().isEmpty() ? 1 : parseSlower(slower->text().toStdString()),
                 .workingFolder = typedPath(*folder).isEmpty() ? usualFolder : typedPath(*folder),
                 .environment = environmentIn(*environment),
                 .steering = steer->isChecked() ? std::optional(Steering()) : std::nullopt};
        typed = {file.filePath(), arguments->text(), typedPath(*folder), limitLine->text(), steer->isChecked()};
        return true;
    });
    return order;
}

std::optional<KitPlace> askToMakeKit(QWidget& parent, FileDialogs& files, const Settings& settings) {
    FormDialog dialog(parent, "Make a client kit",
                      "The kit checks " +
                          (settings.kernel.empty() ? "the workload " + toQt(settings.workload)
                                                   : QFileInfo(toQt(settings.kernel)).fileName()) +
                          " on a client's PC, waiting as set at the left, unless you name a program to watch there.",
                      "Save the kit as…");
    const QLineEdit* vendor = dialog.addLine("kitVendor", "Your name", "shown to the client");
    const QLineEdit* message = dialog.addLine("kitMessage", "Message", "why you ask for the check");
    const QLineEdit* sendTo = dialog.addLine("kitSendTo", "Send the result to", "an e-mail address, for instance");
    const QLineEdit* meanwhile =
        dialog.addLine("kitMeanwhile", "If at risk", "what the client can do until you have a cure");
    // A time would be resized for the client's card, and so pass a program that uses one size everywhere.
    QLineEdit* chunk = dialog.addLine("kitChunk", "Chunk that you ship", "the items in one launch");
    chunk->setText(std::holds_alternative<Nanos>(settings.chunk) ? "" : toQt(settingSpec("chunk").format(settings)));
    const QLineEdit* program =
        dialog.addLine("kitProgram", "Program to watch", R"(its full path there, as in %ProgramFiles%\App\app.exe)");
    const QLineEdit* arguments = dialog.addLine("kitArguments", "Its arguments", "for a test that ends within 25 s");
    const QCheckBox* steer =
        dialog.addSwitch("kitSteer", "Try it steered, and offer a shortcut that starts it so", false);
    const QLineEdit* shortcutArguments = dialog.addLine("kitShortcutArguments", "The shortcut's arguments", "none");
    const QLineEdit* setup = dialog.addFile("kitSetup", "Setup", "to send both as one zip file", files);
    std::optional<KitPlace> made;
    dialog.ask([&] {
        Plan plan{.vendor = vendor->text().toStdString(),
                  .message = message->text().toStdString(),
                  .sendTo = sendTo->text().toStdString(),
                  .meanwhile = meanwhile->text().toStdString(),
                  .program = typedPath(*program),
                  .arguments = QProcess::splitCommand(arguments->text()),
                  .steer = steer->isChecked()};
        if (plan.steer && plan.program.isEmpty())
            throw Error("Name the program to steer.");
        if (plan.steer)
            plan.shortcutArguments = QProcess::splitCommand(shortcutArguments->text());
        if (plan.program.isEmpty())
            plan.settings = asShipped(settings, chunk->text());
        const KitPlace place{typedPath(*setup).isEmpty()
                                 ? files.askToSave("Name the kit's folder", {"", ""}, "queuescope-kit")
                                 : files.askToSave("Save the kit", {"Zip files", "zip"}, "queuescope-kit"),
                             typedPath(*setup), !typedPath(*setup).isEmpty()};
        if (place.path.isEmpty())
            return false;
        makeKit(plan, place);
        made = place;
        return true;
    });
    return made;
}

} // namespace qs::ui
