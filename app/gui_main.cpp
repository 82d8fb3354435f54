#include "core/base/version.hpp"
#include "ui/main_window.hpp"

#include <QApplication>
#include <QCommandLineParser>

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    QApplication::setApplicationName("QueueScope");
    QApplication::setApplicationVersion(qs::kVersion);
    QApplication::setDesktopFileName("queuescope");

    QCommandLineParser parser;
    parser.setApplicationDescription(
        "Shows how CUDA launches queue up, what waiting costs, and how close the GPU watchdog is.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("file", "A recording to open.", "[FILE.qscope]");
    parser.process(application);

    qs::ui::MainWindow window;
    window.show();
    if (!parser.positionalArguments().isEmpty())
        window.openFile(parser.positionalArguments().front());
    return QApplication::exec();
}
