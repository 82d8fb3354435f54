#include "tests/gpu/on_gpu.hpp"
#include "tests/support/fault_cases.hpp"

#include <QFile>
#include <QJsonDocument>

namespace qs::test {
namespace {

class FaultOnGpu : public OnGpu, public testing::WithParamInterface<FaultCase> {};
class PythonOnGpu : public OnGpu, public testing::WithParamInterface<std::string> {};
using Causes = OnGpu;

std::string python(const std::string& script) {
    return "python3 " + besideTests("programs/").toStdString() + script;
}

double sumOf(const QJsonValue& list, const char* key) {
    double sum = 0;
    for (const QJsonValue entry : list.toArray())
        sum += entry[key].toDouble();
    return sum;
}

std::vector<std::string> findingsButCpu(const Finished& run) {
    std::vector<std::string> ids = run.findings();
    std::erase_if(ids, [](const std::string& id) { return id.starts_with("spinning-"); });
    return ids;
}

} // namespace

TEST_P(FaultOnGpu, IsNamedWithItsLineAndItsTwinIsNot) {
    const Finished faulty = watchFault("faults", GetParam(), false);
    const Finished twin = watchFault("faults", GetParam(), true);
    note(fmt::format("{}; twin: {}", fmt::join(faulty.findings(), " "), fmt::join(twin.findings(), " ")));
    expectRightAnswer(faulty, GetParam());
    EXPECT_THAT(twin.findings(), testing::IsEmpty());
    EXPECT_EQ(twin.text("verdict"), "safe") << twin.text("verdict_text");
}

INSTANTIATE_TEST_SUITE_P(Programs, FaultOnGpu, testing::ValuesIn(faultCases()));

TEST_P(PythonOnGpu, CountsAndTimesAreThoseThatTheScriptFindsItself) {
    QProcess alone;
    alone.startCommand(QString::fromStdString(python(GetParam())) + " " + scratch("own.json"));
    if (const Finished own = awaitExit(alone); own.err.find("ModuleNotFoundError") != std::string::npos)
        GTEST_SKIP() << own.err;
    const QJsonValue own = QJsonDocument::fromJson(readFile(scratch("own.json")).c_str()).object();
    const Finished run = cli("watch --json -- " + python(GetParam()));
    const QJsonValue program = run.segment()["program"];
    const double time = sumOf(run.segment()["kernels"], "total_us") / own["total_us"].toDouble();
    note(fmt::format("{} launches, time {:.4f} of its own; {}", run.json()["launches"].toInt(), time,
                     fmt::join(run.findings(), " ")));
    EXPECT_EQ(run.exitCode, 0) << run.text("verdict_text");
    EXPECT_EQ(run.json()["launches"].toInt(), own["launches"].toInt());
    EXPECT_EQ(sumOf(program["copies"], "count"), own["copies"].toInt());
    EXPECT_EQ(program["graph_kernels"].toInt(), own["graph_kernels"].toInt());
    EXPECT_NEAR(time, 1, 0.02);
    if (!QFile::exists(scratch("own.json.trace.json")))
        return;
    const Finished traced = cli("show --json own.json.trace.json");
    note(fmt::format("from its trace: {}", fmt::join(traced.findings(), " ")));
    EXPECT_EQ(findingsButCpu(traced), findingsButCpu(run)) << traced.out << run.out;
}

INSTANTIATE_TEST_SUITE_P(Jobs, PythonOnGpu,
                         testing::Values("torch_jobs.py train", "torch_jobs.py generate", "torch_jobs.py graphs",
                                         "cupy_script.py"));

TEST_F(Causes, ALoopThatCallsItemGetsThatLine) {
    const Finished run = cli("watch --json -- " + python("torch_jobs.py item"));
    if (run.err.find("ModuleNotFoundError") != std::string::npos)
        GTEST_SKIP() << run.err;
    const QJsonValue finding = run.json()["findings"][0];
    note(finding["text"].toString().toStdString());
    EXPECT_EQ(finding["where"]["file"].toString(), "torch_jobs.py");
    EXPECT_EQ(finding["where"]["line"].toInt(), lineOfFault("torch_jobs.py", "item"));
    EXPECT_EQ(run.json()["watch"]["framework"].toString(), "pytorch");
}

TEST_F(Causes, TheCpuFigureIsWhatTheProgramMeasuresItself) {
    for (const char* threads : {" 1", " 6"}) {
        const Finished run =
            cli("watch --force --json-out a.json -- " + besideTests("burns-cpu").toStdString() + threads);
        const double reported = Finished{.out = readFile(scratch("a.json"))}.segment()["cpu_core_pct"].toDouble();
        note(fmt::format("{:.1f}%, and by its own clock {}%", reported, std::stod(run.out)));
        EXPECT_NEAR(reported, std::stod(run.out), 5);
    }
}

TEST_F(Causes, KernelsSideBySideCountOnce) {
    EXPECT_NEAR(watchFault("faults", {.name = "overlap"}, false).segment()["exposure_ms"].toDouble(), 300, 3);
}

TEST_F(Causes, ARangeHoldsItsOwnKernels) {
    const QJsonValue range =
        watchFault("faults", {.name = "ranges", .options = "--range rückwärts"}, false).json()["range"];
    EXPECT_EQ(range["launches"].toInt(), 4);
    EXPECT_NEAR(range["kernels"][0]["total_us"].toDouble(), 120'000, 1000);
}

} // namespace qs::test
