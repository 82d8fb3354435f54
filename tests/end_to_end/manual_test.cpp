// Keeps the README and the manual true: their commands run, and their links and file names lead somewhere.

#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/recordings.hpp"
#include "tests/support/sample_traces.hpp"

#include <QDirIterator>
#include <QRegularExpression>
#include <gmock/gmock.h>

namespace qs::test {
namespace {

QString inProject(const QString& path) {
    return QS_SOURCE_DIR "/" + path;
}

QString textOfFile(const QString& path) {
    return QString::fromStdString(readFile(path));
}

std::vector<std::string> manualPages() {
    std::vector<std::string> pages{"README.md"};
    for (const QString& name : QDir(inProject("docs")).entryList({"*.md"}))
        pages.push_back("docs/" + name.toStdString());
    return pages;
}

/// The first group of each match.
QStringList allMatching(const QString& text, const char* pattern) {
    QStringList found;
    for (const QRegularExpressionMatch& match :
         QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(text))
        found << match.captured(1);
    return found;
}

QStringList filesUnder(const QStringList& folders) {
    QStringList files;
    for (const QString& folder : folders)
        for (QDirIterator each(folder, QDir::AllEntries | QDir::NoDotAndDotDot, QDirIterator::Subdirectories);
             each.hasNext();)
            files << each.next();
    return files;
}

struct ManualPage : WithStandInDriver, testing::WithParamInterface<std::string> {
    QString path = inProject(QString::fromStdString(GetParam()));
    QString text = textOfFile(path);

    /// What the pages take their reader to have.
    void makeReadersFiles() const {
        for (const char* program : {"my-program", "my-tests", "render", "slow_render"})
            QFile::copy(besideTests("stand-in-slow-render"), scratch(program));
        QFile::link(besideTests("examples"), scratch("examples"));
        QFile::link(besideTests(".."), scratch("build"));
        writeNsightExport(scratch("report1.sqlite"), randomProgram(1, 50));
        for (const char* trace : {"before.pt.trace.json.gz", "after.pt.trace.json.gz"})
            writePyTorchTrace(scratch(trace), randomProgram(2, 50));
        writeFile(scratch("queuescope-setup.exe"), "MZ");
        writeFile(scratch("plan.json"), allMatching(text, R"(```json\n([^`]*)```)").value(0).toStdString());
        QDir().mkpath(scratch("clients"));
        if (GetParam() == "docs/client-check.md")
            for (const char* name :
                 {"before.qscope", "after.qscope", "clients/a.qscope", "clients/b.qscope", "run.qscope"})
                static_cast<void>(sampleRun().save(scratch(name)));
    }
};

} // namespace

TEST_P(ManualPage, ItsCommandsRun) {
    makeReadersFiles();
    for (const QString& block : allMatching(text, R"(```sh\n([^`]*)```)")) {
        for (const QString& line : allMatching(block, R"(^(queuescope .*)$)")) {
            QProcess shell;
            shell.setWorkingDirectory(scratch());
            shell.start("sh", {"-c", R"(PATH="$0:$PATH"; )" + line, besideTests(".")});
            const Finished run = awaitExit(shell);
            // A verdict is an answer, and so is the timeout that --unguarded asks for.
            EXPECT_THAT(run.exitCode, testing::AnyOf(0, 1, line.contains("--unguarded") ? 5 : 0))
                << line.toStdString() << "\n"
                << run.err;
        }
    }
}

TEST_P(ManualPage, TheOptionsInItsTextExist) {
    static const std::string allHelp = [] {
        std::string help = cli("--help").out + readFile(inProject("app/gui_main.cpp"));
        for (const QString& command : allMatching(QString::fromStdString(cli("--help").out), R"(^  ([a-z]+)  )"))
            help += cli(command.toStdString() + " --help").out;
        return help;
    }();
    for (const QString& words :
         allMatching(text, R"(`((?:queuescope |steer |watch |export |run |tune |show |--)[^`\n]*)`)"))
        for (const QString& option : allMatching(words, R"(--([a-z][a-z-]+)(?: |$))"))
            EXPECT_TRUE(QString::fromStdString(allHelp).contains(QRegularExpression("(--|\")" + option + "[^a-z-]")))
                << option.toStdString();
    for (const QString& command : allMatching(text, R"(\./dev ([a-z-]+))"))
        EXPECT_TRUE(textOfFile(inProject("dev")).contains("\n  " + command + " ")) << command.toStdString();
}

TEST_P(ManualPage, ItsLinksLeadToAPageAndAHeading) {
    for (const QString& link : allMatching(text, R"([^&]\]\(([^)]+)\))")) {
        const QString target = link.startsWith('#') ? path : QFileInfo(path).dir().filePath(link.section('#', 0, 0));
        ASSERT_TRUE(QFileInfo(target).isFile()) << link.toStdString();
        if (!link.contains('#'))
            continue;
        const QString headings = allMatching(textOfFile(target), R"(^#+ (.*)$)")
                                     .join('\n')
                                     .toLower()
                                     .replace(' ', '-')
                                     .remove(QRegularExpression(R"([^\w\n-])"));
        EXPECT_TRUE(headings.split('\n').contains(link.section('#', 1))) << link.toStdString();
    }
    EXPECT_TRUE(!GetParam().starts_with("docs/") || path.endsWith("index.md") ||
                textOfFile(inProject("docs/index.md")).contains("(" + QFileInfo(path).fileName() + ")"));
}

// A file is one of the project's or its build's, or one that the product reads or writes by that name, or one that the
// page itself has its reader make.
TEST_P(ManualPage, TheFilesThatItNamesExist) {
    const QStringList sources = filesUnder({inProject("app"), inProject("core"), inProject("ui"), inProject("scripts"),
                                            inProject("cmake"), inProject("installer"), inProject("resources")});
    const QStringList files =
        sources + filesUnder({inProject("tests"), besideTests("examples"), besideTests("../lib")});
    QString code = allMatching(text, R"(```[a-z]+\n([^`]*)```)").join('\n');
    for (const QString& source : sources)
        code += QFileInfo(source).isFile() ? textOfFile(source) : "";
    for (
        const QString& name : allMatching(
            text,
            R"(`((?:core|tests|app|ui|scripts|examples|include|lib)/[\w./-]+|[a-z][\w./-]*\.(?:[ch]pp|cu|h|json|txt|ini|sh|cmake|so|dll|exe|md))`)")) {
        const bool isThere = std::ranges::any_of(files, [&](const QString& file) { return file.endsWith("/" + name); });
        const QString stem = QFileInfo(name).fileName().remove(QRegularExpression(R"(\.(exe|dll)$)"));
        EXPECT_TRUE(isThere || (!name.contains('/') && code.contains(stem))) << name.toStdString();
    }
}

INSTANTIATE_TEST_SUITE_P(Each, ManualPage, testing::ValuesIn(manualPages()), [](const auto& page) {
    return QFileInfo(QString::fromStdString(page.param)).baseName().replace('-', '_').toStdString();
});

} // namespace qs::test
