// A steered program must do what it does by itself. The truth is the same program, run without QueueScope.

#include "tests/gpu/on_gpu.hpp"

#include <QDir>
#include <QStandardPaths>

namespace qs::test {
namespace {

struct PromisesOnGpu : OnGpu {
    static Finished runBare(const QString& program, const QStringList& arguments) {
        QProcess process;
        process.start(program, arguments);
        return awaitExit(process);
    }

    static void expectSameWhenSteered(const QString& program, const QString& name, const std::string& options) {
        const std::string command = options + " -- " + program.toStdString() + " " + name.toStdString();
        SCOPED_TRACE(command);
        const Finished bare = runBare(program, {name});
        ASSERT_EQ(bare.exitCode, 0) << bare.out;
        const Finished unrecorded = cli("steer --no-record " + command);
        EXPECT_EQ(unrecorded.out, bare.out);
        EXPECT_EQ(unrecorded.exitCode, 0);
        // The report follows what the program printed.
        const Finished recorded = cli("steer " + command);
        EXPECT_THAT(recorded.out, testing::StartsWith(bare.out));
        EXPECT_THAT(recorded.out + recorded.err, testing::HasSubstr("numbers:"));
    }

    static void expectAllTheSame(const char* program, const std::string& options) {
        const QString listed = QString::fromStdString(runBare(besideTests(program), {}).out);
        ASSERT_FALSE(listed.isEmpty());
        for (const QString& name : listed.split('\n', Qt::SkipEmptyParts))
            expectSameWhenSteered(besideTests(program), name, options);
    }
};

TEST_F(PromisesOnGpu, OfWhatTheHostDoes) {
    expectAllTheSame("host-promises", "");
}

TEST_F(PromisesOnGpu, OfWhatKernelsDo) {
    expectAllTheSame("kernel-promises", "--chunk 1ms");
}

TEST_F(PromisesOnGpu, OfFloatsHoweverTheyWereBuilt) {
    const QString nvcc = QStandardPaths::findExecutable("nvcc");
    if (nvcc.isEmpty())
        GTEST_SKIP() << "Needs nvcc on the PATH.";
    const QString card = QString::number(measure("launches=1").run.machine.conditions.architecture.value());
    // The sources name their headers from the project's root.
    QDir(scratch()).mkdir("tests");
    QFile::link(besideTests("programs"), scratch("tests/programs"));
    for (const char* options : {"-arch=sm_%1", "-arch=sm_%1 -G", "-arch=sm_%1 -Xptxas --fmad=false",
                                "-arch=sm_%1 --use_fast_math -lineinfo -maxrregcount=24",
                                "-gencode arch=compute_75,code=sm_%1 -gencode arch=compute_%1,code=compute_%1"}) {
        const QStringList files{"-I", scratch(), besideTests("programs/kernel_promises.cu"), "-o", scratch("built")};
        ASSERT_EQ(QProcess::execute(nvcc, QString(options).arg(card).split(' ') + files << "-w"), 0);
        SCOPED_TRACE(options);
        expectSameWhenSteered(scratch("built"), "floats", "");
    }
}

} // namespace
} // namespace qs::test
