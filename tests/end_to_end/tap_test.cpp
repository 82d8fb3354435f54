// The real tap from end to end, on the stand-in runtime and CUPTI. That shows nothing of real hardware: the GPU tests
// run the same programs.

#include "tests/support/fault_cases.hpp"
#include "tests/support/files.hpp"

#include <QDir>
#include <QJsonDocument>

#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::HasSubstr;

std::string faults(const std::string& arguments) {
    return " -- " + besideTests("stand-in-faults").toStdString() + " " + arguments;
}

/// A machine that is busy with other tests really does starve the stand-in's GPU.
std::vector<std::string> findingsButIdling(const Finished& run) {
    std::vector<std::string> ids = run.findings();
    std::erase_if(
        ids, [](const std::string& id) { return id == "gpu-starved" || id == "wake-up-cost" || id == "launch-bound"; });
    return ids;
}

class Fault : public WithStandInDriver, public testing::WithParamInterface<FaultCase> {};
using Tapped = WithStandInDriver;

} // namespace

TEST_P(Fault, IsNamedWithItsLineAndItsTwinIsNot) {
    expectRightAnswer(watchFault("stand-in-faults", GetParam(), false), GetParam());
    const Finished twin = watchFault("stand-in-faults", GetParam(), true);
    EXPECT_THAT(findingsButIdling(twin), testing::IsEmpty()) << twin.out;
    EXPECT_EQ(twin.text("verdict"), "safe") << twin.text("verdict_text");
}

INSTANTIATE_TEST_SUITE_P(OnStandIns, Fault, testing::ValuesIn(faultCases()));

TEST_F(Tapped, KernelsSideBySideCountOnce) {
    const Finished run = cli("watch --json --limit 2s --csv a.csv" + faults("overlap"));
    const Csv csv(scratch("a.csv"));
    const std::size_t last = csv.rows.size() - 1;
    const double leftAtLastLaunch =
        csv.number(last, "gpu_end_us") - std::max(csv.number(last, "submit_us"), csv.number(last - 1, "gpu_start_us"));
    EXPECT_NEAR(run.segment()["exposure_ms"].toDouble(), std::max(leftAtLastLaunch, csv.number(last, "gpu_us")) / 1000,
                0.01);
    EXPECT_LT(csv.number(last, "gpu_start_us"), csv.number(last - 1, "gpu_end_us"));
}

TEST_F(Tapped, StartUpIsLeftOutOfTheFigures) {
    const Finished run = cli("watch --json --csv a.csv" + faults("upload-wait healthy"));
    constexpr std::size_t kWarmUps = 3;
    const QJsonValue program = run.segment()["program"];
    EXPECT_GE(program["at_work_begin_ms"].toDouble(), Csv(scratch("a.csv")).number(kWarmUps, "submit_us") / 1000);
    EXPECT_NEAR(run.segment()["launches_per_s"].toDouble() * program["at_work_ms"].toDouble() / 1000, 16, 0.01);
    EXPECT_EQ(program["copies"][0]["count"].toInt(), 16);
    EXPECT_EQ(program["copies"][0]["bytes"].toInt(), 16 << 20);
    EXPECT_EQ(program["copies"][0]["direction"].toString(), "host-to-device");
    EXPECT_TRUE(program["copies"][0]["pinned"].toBool());
    EXPECT_GT(run.segment()["clock_error_us"].toDouble(), 0);
}

TEST_F(Tapped, ASavedFileAnswersWhatIfsAsAFreshWatchWould) {
    const Finished plain = cli("watch --json -o a.qscope" + faults("wrong-stream"));
    EXPECT_EQ(plain.json()["judgement"]["reason"].toString(), "no-watchdog");
    const std::string before = readFile(scratch("a.qscope"));
    const auto verdictWith = [](const std::string& options) {
        return cli("show --json a.qscope " + options).text("verdict");
    };
    EXPECT_EQ(verdictWith("--limit 2s"), "safe");
    EXPECT_EQ(verdictWith("--limit 2s --slower 23"), "at-risk");
    EXPECT_EQ(verdictWith("--limit 2s --slower 23 --assume-preemption"), "safe");
    EXPECT_EQ(cli("export a.qscope --html a.html --limit 2s --slower 23 --fail-on at-risk").exitCode, 1);
    EXPECT_THAT(readFile(scratch("a.html")), testing::AllOf(HasSubstr("23 times slower"), HasSubstr("faults.cu:")));
    EXPECT_EQ(cli("compare a.qscope a.qscope#0 --limit 2s --slower 23 --json").text("verdict"), "at-risk");
    EXPECT_EQ(readFile(scratch("a.qscope")), before);

    const double safeUpTo = plain.json()["judgement"]["safe_slowdown"].toDouble();
    EXPECT_THAT(plain.text("verdict_text"), testing::ContainsRegex("It would survive a card .* work would pile up"));
    EXPECT_EQ(verdictWith("--limit 2s --slower " + std::to_string(0.99 * safeUpTo)), "safe");
    EXPECT_EQ(verdictWith("--limit 2s --slower " + std::to_string(1.6 * safeUpTo)), "at-risk");
}

TEST_F(Tapped, RangesReachTheFiguresTheCsvAndTheTrace) {
    ASSERT_EQ(cli("watch -o a.qscope --csv a.csv" + faults("ranges")).exitCode, 0);
    const QJsonValue range = cli("show --json a.qscope --range rückwärts").json()["range"];
    EXPECT_EQ(range["instances"].toInt(), 4);
    EXPECT_EQ(range["kernels"].toArray().size(), 1);
    EXPECT_NEAR(range["kernels"][0]["total_us"].toDouble(), 120'000, 10);
    EXPECT_EQ(cli("show --json a.qscope --range =forward").json()["range"]["bytes"].toInt(), 4 << 20);
    const Finished misspelt = cli("show a.qscope --range forward");
    EXPECT_EQ(misspelt.exitCode, 2);
    EXPECT_THAT(misspelt.err, HasSubstr("\"=forward\""));

    const Csv csv(scratch("a.csv"));
    const std::size_t last = csv.rows.size() - 1;
    EXPECT_EQ(csv.text(last, "range"), "rückwärts");
    EXPECT_EQ(csv.text(last - 1, "range"), "\"'=forward\"");
    EXPECT_EQ(csv.text(last, "thread"), "0");
    EXPECT_EQ(csv.text(last, "call_site"),
              "faults.cu:" + std::to_string(lineOfFault("faults.cu", "ranges")) + " in ranges");

    ASSERT_EQ(cli("export a.qscope --trace a.json").exitCode, 0);
    std::map<QString, int> counts;
    for (const QJsonValue event : QJsonDocument::fromJson(readFile(scratch("a.json")).c_str())["traceEvents"].toArray())
        ++counts[event["name"].toString()];
    for (const char* name : {"=forward", "rückwärts", "memset", "cuMemsetD8Async"})
        EXPECT_EQ(counts[name], 4) << name;
    EXPECT_EQ(counts["MarkedPicture.png"], 1);
}

TEST_F(Tapped, KernelsWithNoCallCountAndAreNamed) {
    const Finished piled = cli("watch --json --limit 2s" + faults("unannounced"));
    EXPECT_EQ(piled.text("verdict"), "at-risk") << piled.text("verdict_text");
    EXPECT_EQ(piled.segment()["kernels"][0]["name"].toString(), "optixLaunch");
    EXPECT_EQ(piled.segment()["kernels"][0]["launches"].toInt(), 30);
    const Finished awaited = cli("watch --json --limit 2s --slower 4" + faults("unannounced healthy"));
    EXPECT_EQ(awaited.text("verdict"), "safe") << awaited.text("verdict_text");
    EXPECT_NEAR(awaited.segment()["exposure_ms"].toDouble(), 80, 1);
}

TEST_F(Tapped, AHungKernelIsNamedWhileItRunsAndAfterAKill) {
    const auto watcher =
        startCli("watch --json --limit 2s -o a.qscope -- timeout --foreground 4 " + faults("hang").substr(4));
    EXPECT_TRUE(eventually([&] {
        return watcher->waitForFinished(50) ||
               cli("show --json a.qscope").text("verdict_text").find("step<2> has been next in line") !=
                   std::string::npos;
    }));
    ASSERT_EQ(watcher->state(), QProcess::Running) << "it was never named";
    const Finished run = awaitExit(*watcher);
    EXPECT_THAT(run.text("message"), HasSubstr("In flight was launch 23 (step<2>"));
    EXPECT_EQ(run.segment()["kernels"][0]["launches"].toInt(), 21) << "what had finished is kept";
    EXPECT_EQ(run.text("verdict"), "cannot-tell");
}

TEST_F(Tapped, AHangWithNoLaunchCallIsNeverSafe) {
    const Finished run = cli("watch --json --limit 2s -- sh -c \"timeout --foreground 4 " +
                             faults("hang-unannounced").substr(4) + "; true\"");
    EXPECT_THAT(run.text("verdict_text"), HasSubstr("Cannot tell: some work on the GPU has not ended in"));
}

TEST_F(Tapped, APythonProgramGetsItsOwnLineAndItsCureInPython) {
    QDir().mkpath(scratch("site-packages"));
    QFile::copy(besideTests("programs/tensors.py"), scratch("site-packages/tensors.py"));
    QFile::copy(besideTests("programs/item_loop.py"), scratch("Übung.py"));
    const std::string python = qEnvironmentVariable("QUEUESCOPE_TEST_PYTHON", "python3").toStdString();
    cli("watch --json-out a.json -- env PYTHONPATH=site-packages " + python + " Übung.py libcudart.so.12");
    const QJsonValue finding = findingIn({.out = readFile(scratch("a.json"))}, "hidden-wait");
    EXPECT_EQ(finding["where"]["file"].toString(), "Übung.py");
    EXPECT_EQ(finding["where"]["line"].toInt(), lineOfFault("item_loop.py", "item"));
    EXPECT_EQ(finding["where"]["function"].toString(), "train");
    EXPECT_EQ(finding["where"]["kernel"].toString(), "loss_kernel");
    EXPECT_THAT(finding["fix"].toString().toStdString(), HasSubstr("import ctypes"));
}

TEST_F(Tapped, AFrameworkIsKnownByItsPackageAndNotByItsEnvironmentsName) {
    const auto frameworkWithRuntimeIn = [](const QString& folder) {
        QDir().mkpath(scratch(folder));
        QFile::copy(besideTests("stand-in/libcudart.so.12"), scratch(folder + "/libcudart.so.12"));
        const QString python = qEnvironmentVariable("QUEUESCOPE_TEST_PYTHON", "python3");
        cli(("watch --force --json-out a.json -- " + python + " " + besideTests("programs/item_loop.py") + " " +
             folder + "/libcudart.so.12")
                .toStdString());
        return Finished{.out = readFile(scratch("a.json"))}.json()["watch"]["framework"].toString();
    };
    EXPECT_EQ(frameworkWithRuntimeIn("envs/jaxlib/site-packages/torch"), "pytorch");
    EXPECT_EQ(frameworkWithRuntimeIn("envs/torch/site-packages/jaxlib"), "jax");
}

TEST_F(Tapped, WithoutDebugInformationTheSiteIsAFunctionOrAnOffset) {
    const auto whereAfter = [](const QString& strip) {
        QProcess::execute("strip", {strip, "-o", scratch("app"), besideTests("stand-in-faults")});
        return findingIn(cli("watch --json -- ./app query-spin"), "polling")["where"];
    };
    const QJsonValue named = whereAfter("--strip-debug");
    EXPECT_EQ(named["function"].toString(), "querySpin");
    EXPECT_TRUE(named["file"].isNull());
    const QJsonValue bare = whereAfter("--strip-all");
    EXPECT_TRUE(bare["function"].isNull());
    EXPECT_EQ(bare["module"].toString(), "app");

    QProcess lookUp;
    lookUp.start("addr2line", {"-e", besideTests("stand-in-faults"), QString::number(bare["offset"].toInt(), 16)});
    EXPECT_THAT(awaitExit(lookUp).out,
                HasSubstr("faults.cu:" + std::to_string(lineOfFault("faults.cu", "query-spin"))));
}

TEST_F(Tapped, ACheckKeepsNoSourcePathAndNoRangeText) {
    ASSERT_TRUE(fileMentions(besideTests("stand-in-faults"), "tests/programs"))
        << "the program holds its source's path";
    QFile::copy(besideTests("stand-in-faults"), scratch("app"));
    writeFile(scratch("plan.json"), R"({"program": "app", "args": ["ranges"]})");
    EXPECT_EQ(cli("check --plan plan.json -o a.qscope --allow-watch --json").json()["launches"].toInt(), 11);
    cli("watch -o b.qscope -- ./app ranges");
    EXPECT_TRUE(fileMentions(scratch("a.qscope"), "faults.cu"));
    EXPECT_TRUE(fileMentions(scratch("b.qscope"), "MarkedPicture")) << "the search can find what is there";
    EXPECT_FALSE(fileMentions(scratch("a.qscope"), "MarkedPicture"));
    for (const char* file : {"a.qscope", "b.qscope"})
        for (const QString& mark : QStringList{"tests/programs", scratch()})
            EXPECT_FALSE(fileMentions(scratch(file), mark)) << file;
}

TEST_F(Tapped, ARefusalThatComesLateIsNeverSafe) {
    qputenv("STAND_IN_CUPTI", "refuses-late");
    EXPECT_THAT(cli("watch --json --limit 2s" + faults("overlap")).text("verdict_text"),
                HasSubstr("Cannot tell: CUPTI refused to trace this GPU (error 2)"));
}

TEST_F(Tapped, ACuptiThatKeepsItsBuffersIsRefusedMoreInTheEnd) {
    qputenv("STAND_IN_CUPTI", "hoards");
    const Finished run = cli("watch --json --limit 2s" + faults("endless"));
    EXPECT_EQ(run.json()["watch"]["exit_code"].toInt(-1), 0);
    EXPECT_THAT(run.text("verdict_text"), testing::ContainsRegex("Cannot tell: .* records"));
}

TEST_F(Tapped, CuptiIsChosenByTheDriverAndByWhatIsLoaded) {
    for (const char* name : {"libcupti.so.12", "libcupti.so.13"})
        QFile::copy(besideTests("stand-in/libcupti.so.12"), scratch(name));
    qputenv("QUEUESCOPE_LIBRARY_DIR", scratch().toUtf8());
    const auto chosen = [](const std::string& environment) {
        return cli("watch -- env " + environment + " " + besideTests("stand-in-program").toStdString() + " inject").out;
    };
    const std::string twelve = scratch("libcupti.so.12").toStdString() + "\n";
    EXPECT_EQ(chosen("STAND_IN_CUDA_VERSION=13000"), scratch("libcupti.so.13").toStdString() + "\n");
    EXPECT_EQ(chosen("STAND_IN_CUDA_VERSION=12080"), twelve);
    EXPECT_EQ(chosen("STAND_IN_CUDA_VERSION=13000 QUEUESCOPE_TAP_ARCHITECTURE=61"), twelve);
    EXPECT_EQ(chosen("-u QUEUESCOPE_TAP_ARCHITECTURE STAND_IN_CUDA_VERSION=13000 STAND_IN_CARDS=61"), twelve);
    EXPECT_NE(chosen("-u QUEUESCOPE_TAP_ARCHITECTURE STAND_IN_CUDA_VERSION=13000 STAND_IN_CARDS=8661"), twelve)
        << "one of two cards";
    EXPECT_EQ(chosen("STAND_IN_CUDA_VERSION=13000 LD_PRELOAD=libcudart.so.12"), twelve);
}

} // namespace qs::test
