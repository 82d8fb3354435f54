#include "tests/support/steered_cases.hpp"

#include "core/base/resource.hpp"
#include "core/ptx/image/fatbin.hpp"
#include "tests/support/files.hpp"

#include <cmath>

namespace qs::test {
namespace {

QJsonValue kernelAmong(const QJsonValue& kernels, const std::string& name) {
    for (const QJsonValue kernel : kernels.toArray())
        if (kernel["name"].toString().toStdString() == name)
            return kernel;
    return {};
}

} // namespace

void PrintTo(const SteeredCase& each, std::ostream* out) {
    *out << each.name;
}

std::vector<SteeredCase> steeredCases() {
    return {{"render", "paint"},
            {"uneven", "paint"},
            {"uneven-with-loop", "gather"},
            {"changing-argument", "gather"},
            {"every-way", "paint"},
            {"own-stream", "paint"},
            {"per-thread-stream", "paint"},
            {"queried", "paint"},
            {"allocates-all", "paint"},
            {"released", "awaitHost"},
            {"beside-long-kernel", "paint"},
            {"bad-launches", "paint"},
            {"long-blocks", "paint"},
            {"shared-stream", "paint"},
            {"cooperative", "paint", "cooperative"},
            {"polls", "awaitHost"},
            {"captured", "gather", "captured"}};
}

Finished steer(const std::string& options, const char* program, const std::string& arguments) {
    return cli("steer --json " + options + " -- " + besideTests(program).toStdString() + " " + arguments);
}

QJsonValue steeredKernel(const Finished& run, const std::string& name) {
    return kernelAmong(run.json()["watch"]["steered"]["kernels"], name);
}

int exitCodeOfProgram(const Finished& run) {
    return run.json()["watch"]["exit_code"].toInt(-1);
}

void expectRightSteering(const char* program, const SteeredCase& each, const std::string& chunk) {
    const Finished run = steer("--force --csv parts.csv --chunk " + chunk, program, each.name);
    EXPECT_EQ(exitCodeOfProgram(run), 0) << run.err;
    EXPECT_EQ(run.text("verdict"), "safe") << run.text("verdict_text");
    // More than the clocks differ by.
    constexpr double kSlackMicros = 1000;
    const Csv csv(scratch("parts.csv"));
    for (std::size_t row = 0; row < csv.rows.size(); ++row)
        ASSERT_GE(csv.number(row, "gpu_start_us"), csv.number(row, "submit_us") - kSlackMicros)
            << "launch " << row << " has another's kernel";

    const QJsonValue kernel = steeredKernel(run, each.kernel);
    if (!each.leftWhole.empty()) {
        EXPECT_EQ(kernel["left_whole"]["id"].toString().toStdString(), each.leftWhole);
        EXPECT_EQ(kernel["parts"].toInt(-1), 0);
        return;
    }
    EXPECT_GT(kernel["parts"].toInt(), 2) << run.out;
    EXPECT_TRUE(kernel["in_order"].toBool());
}

void expectForeseenOutcome(const std::string& command, const std::string& kernel, const std::string& leftWhole) {
    SCOPED_TRACE(command);
    const Finished run = cli("steer --json -- " + command);
    EXPECT_EQ(exitCodeOfProgram(run), 0) << run.err;
    EXPECT_EQ(steeredKernel(run, kernel)["left_whole"]["id"].toString().toStdString(), leftWhole);
    EXPECT_EQ(steeredKernel(run, kernel)["parts"].toInt() > 1, leftWhole.empty());
    const QJsonValue forecast = kernelAmong(cli("watch --json -- " + command).json()["watch"]["if_steered"], kernel);
    EXPECT_TRUE(forecast.isObject());
    EXPECT_EQ(forecast["left_whole"]["id"].toString().toStdString(), leftWhole);
}

void expectPtxFoundOnEachRoute(const char* program) {
    writeFile(scratch("k.ptx"), std::string(resource("self-test.ptx")));
    writeFile(scratch("k.fatbin"), fatbinOf(resource("self-test.ptx"), ""));
    const std::string start = besideTests(program).toStdString() + " ";
    for (const char* route : {"file k.ptx", "file k.fatbin", "linked k.ptx"})
        expectForeseenOutcome(start + route, "selfTest", "");
    for (const char* route : {"linked-with-other k.ptx", "linked-unoptimised k.ptx"})
        expectForeseenOutcome(start + route, "selfTest", "no-ptx");
}

void expectWarmUpsMisleadNoOne(const char* program) {
    for (const char* steps : {"s.s.s.s.s.s.s.s.L", "s.LL", "s.s.s.L.s.s.s.L.s.s.s.L", "Ws.L", "WL", "s.CLL", "CLL"}) {
        const Finished run = steer("--limit 2s", program, steps + std::string(" 1000"));
        EXPECT_EQ(exitCodeOfProgram(run), 0) << steps;
        EXPECT_LT(kernelAmong(run.segment()["kernels"], "paint")["worst_us"].toDouble(INFINITY), 400'000) << steps;
    }
}

} // namespace qs::test
