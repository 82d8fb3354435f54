// The routes by which a program's PTX reaches the driver, on the stand-ins.

#include "core/base/resource.hpp"
#include "tests/support/files.hpp"
#include "tests/support/steered_cases.hpp"

#include <QDir>

namespace qs::test {
namespace {

using FindingPtx = WithStandInDriver;

std::string tritonWith(const std::string& fault) {
    QDir().mkpath(scratch("triton/compiler"));
    QFile::copy(besideTests("programs/stand_in_triton.py"), scratch("triton/compiler/compiler.py"));
    writeFile(scratch("k.ptx"), std::string(resource("self-test.ptx")));
    return qEnvironmentVariable("QUEUESCOPE_TEST_PYTHON", "python3").toStdString() + " " +
           scratch("triton/compiler/compiler.py").toStdString() + " k.ptx " + fault;
}

} // namespace

TEST_F(FindingPtx, InAFileOrALink) {
    expectPtxFoundOnEachRoute("stand-in-loads");
}

TEST_F(FindingPtx, ThatCuda11sRuntimeLoadsUnseen) {
    qputenv("STAND_IN_DRIVER", "cuda-11");
    expectForeseenOutcome(besideTests("stand-in-steered").toStdString() + " render 300", "paint", "");
}

TEST_F(FindingPtx, FromACompilerInPython) {
    expectForeseenOutcome(tritonWith("none"), "selfTest", "");
}

TEST_F(FindingPtx, FromPythonOnlyIfItGivesTheCodeThatRuns) {
    for (const char* fault : {"stale", "changed"}) {
        const Finished run = cli("steer --json -- " + tritonWith(fault));
        EXPECT_EQ(exitCodeOfProgram(run), 0) << run.err;
        EXPECT_EQ(steeredKernel(run, "selfTest")["left_whole"]["id"].toString(), "no-ptx") << fault;
    }
}

TEST_F(FindingPtx, SwallowsNothingThatWouldEndThePythonProgram) {
    EXPECT_EQ(exitCodeOfProgram(cli("steer --json -- " + tritonWith("interrupted"))), 7);
}

} // namespace qs::test
