// A figure is set against the program's own record of what it did, wherever the product shows it.

#include "core/store/replay/chart_data.hpp"
#include "core/store/replay/recording.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/sample_traces.hpp"
#include "tests/support/scripted_program.hpp"

#include <QJsonArray>
#include <QRegularExpression>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

namespace qs::test {
namespace {

/// The number after a label, with its k or M.
double numberAfter(const std::string& text, const QString& label) {
    const auto match = QRegularExpression(label + R"(\s+([\d.]+)( [kM]\b)?)").match(QString::fromStdString(text));
    return match.captured(1).toDouble() *
           std::map<QString, double>{{"", 1}, {" k", 1e3}, {" M", 1e6}}.at(match.captured(2));
}

/// What each command says of one metric of a file.
std::map<std::string, double> everyFront(const std::string& file, const char* key, const QString& title,
                                         const QString& column) {
    cli("export --force --settings --csv settings.csv --html page.html " + file);
    cli(fmt::format("compare --force --csv compared.csv {0} {0}#0", file));
    const QString page =
        QString::fromStdString(readFile(scratch("page.html"))).replace(QRegularExpression("<[^>]*>"), " ");
    const QString row =
        QString::fromStdString(readFile(scratch("settings.csv"))).remove(QRegularExpression("\"[^\"]*\""));
    std::map<std::string, double> said{
        {"json", cli("show --json " + file).segment()[key].toDouble()},
        {"text", numberAfter(cli("show --details " + file).out, "\n  " + title)},
        {"html", numberAfter(page.toStdString(), title)},
        {"settings", Csv(writeFile(scratch("plain.csv"), row.toStdString())).number(0, key)}};
    for (const QString& line : QString::fromStdString(readFile(scratch("compared.csv"))).split('\n'))
        if (const QStringList cells = line.section("," + column + ",", 1).split(','); cells.size() > 1)
            said["compare"] = cells[1].toDouble();
    return said;
}

} // namespace

TEST(SameFigures, ARateIsWorkOverTime) {
    constexpr double kBlocksInLaunch = 40;
    for (unsigned seed = 0; seed < 8; ++seed) {
        const std::size_t launches = 50U << seed;
        const SampleProgram program = randomProgram(seed, launches);
        const std::string file = (seed % 2 == 0 ? writeNsightExport(scratch("a.sqlite"), program)
                                                : writePyTorchTrace(scratch("a.json"), program))
                                     .toStdString();
        const double seconds =
            1e-6 * static_cast<double>(std::ranges::max(program.steps, {}, &TracedStep::finish).finish -
                                       program.steps.front().begin);
        const double rate = static_cast<double>(launches) / seconds;
        for (const auto& [front, said] : everyFront(file, "launches_per_s", "Launches a second", "launches"))
            EXPECT_NEAR(said / rate, 1, 0.01) << front << ", seed " << seed;
        const auto items = everyFront(file, "items_per_s", "Items a second", "throughput");
        EXPECT_TRUE(items.contains("compare"));
        for (const auto& [front, said] : items)
            EXPECT_NEAR(said / (kBlocksInLaunch * rate), 1, 0.01) << front << ", seed " << seed;
    }
}

TEST(SameFigures, CpuIsWhatTheProgramUsedWhileItWorked) {
    constexpr double kCoresAtStart = 12;
    for (unsigned seed = 0; seed < 8; ++seed) {
        std::mt19937 random(seed);
        const double cores = static_cast<double>(1 + random() % 400) / 100;
        ScriptedProgram program;
        program.readCpu(0);
        program.work(100ms * (1 + random() % 5));
        program.readCpu(kCoresAtStart);
        // A reading comes late when a long kernel holds the tap's flush up.
        for (unsigned launch = 0; launch < 1 + seed * seed; ++launch) {
            program.launch(1, 30ms * (1 + random() % 40));
            program.waitForDevice();
            program.readCpu(cores);
        }
        const qs::Run run = program.watched();
        std::map<std::string, double> said = everyFront("scripted.qscope", "cpu_core_pct", "CPU", "cpu");
        cli("export scripted.qscope --force --csv launches.csv");
        const Csv launches(scratch("launches.csv"));
        for (std::size_t row = 0; row < launches.rows.size(); ++row)
            said["launch " + std::to_string(row)] = launches.number(row, "cpu_core_pct");
        const ChartData chart = chartSummary(run, run.segments.at(0).span(), 500);
        said["chart"] = chart.of(CounterKind::CpuPercent).back().points.back().high;
        EXPECT_TRUE(said.contains("compare"));
        for (const auto& [front, percent] : said)
            EXPECT_NEAR(percent, 100 * cores, 1) << front << ", seed " << seed;
    }
}

} // namespace qs::test
