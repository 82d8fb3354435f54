// The code that findings offer must work as it is printed.

#include "core/analysis/findings/cures.hpp"
#include "core/analysis/findings/split_code.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

namespace qs::test {
namespace {

std::set<std::string> everyCureIn(const std::vector<Framework>& frameworks,
                                  const std::vector<KernelLanguage>& languages) {
    using namespace cures;
    std::set<std::string> texts;
    for (const Framework framework : frameworks) {
        const bool isCuda = framework == Framework::Cuda;
        for (const Code* code : {&kPacedLoop, &kResumable, &kBoundedLoop, &kFlush, &kBlockingWait, &kSleepBeforeCopy,
                                 &kKeepBuffers, &kSleepOnEvent, &kPinMemory, &kCopyLess, &kGraph, &kPrepareInParallel,
                                 &kShortHostFunction, &kUnsetBlocking})
            if (isCuda || code->python != nullptr)
                texts.insert(code->in(framework));
        texts.insert(std::string(isCuda ? "constexpr size_t groupSize = 4;\n" : "") + kTwoGroups.in(framework));
        texts.insert(isCuda ? sliceCode(framework, 7) : attentionSliceCode(7));
        texts.insert(sliceCode(framework, 7));
    }
    for (const KernelLanguage language : languages) {
        texts.insert(splitCode(KernelAdvice{
            .kernel = "my::shadeTilesOfTheWholePicture<3> #2", .blocks = 1000, .time = 50ms, .language = language}));
        texts.insert(splitCode(KernelAdvice{
            .kernel = "3 searches by \"loop\" or by name", .time = 50ms, .loopParts = 12, .language = language}));
    }
    for (const std::string& text : texts)
        for (const QString& line : QString::fromStdString(text).split('\n'))
            EXPECT_LE(line.size(), 96) << line.toStdString();
    return texts;
}

Finished runOnFiles(const QString& program, QStringList arguments, const std::set<std::string>& texts,
                    const char* suffix) {
    for (const std::string& text : texts)
        arguments << writeFile(scratch(QString("cure%1%2").arg(arguments.size()).arg(suffix)), text + "\n");
    QProcess process;
    process.setWorkingDirectory(scratch());
    process.start(program, arguments);
    return awaitExit(process);
}

} // namespace

TEST(CureCode, InCudaCompilesAsItStands) {
    const Finished compiled =
        runOnFiles(QS_NVCC, {"-ptx", "-arch=sm_75", "-std=c++17", "-I" QS_SOURCE_DIR "/core/pacer/include"},
                   everyCureIn({Framework::Cuda}, {KernelLanguage::CudaCpp}), ".cu");
    EXPECT_EQ(compiled.exitCode, 0) << compiled.err;
}

TEST(CureCode, InPythonUsesNoUndefinedName) {
    const Finished checked =
        runOnFiles("python3", {besideTests("programs/undefined_names.py")},
                   everyCureIn({Framework::PyTorch, Framework::Jax, Framework::CuPy},
                               {KernelLanguage::CuPy, KernelLanguage::Numba, KernelLanguage::Triton}),
                   ".py");
    EXPECT_EQ(checked.exitCode, 0) << checked.err;
    EXPECT_EQ(checked.out, "");
    EXPECT_EQ(
        runOnFiles("python3", {besideTests("programs/undefined_names.py")}, {"def f(x):\n    return x + total"}, ".py")
            .out,
        "total\n");
}

} // namespace qs::test
