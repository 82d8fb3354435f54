// Makes the tap fixtures: capture-tap FILE MILLISECONDS PROGRAM ARGS... keeps what the tap writes, and kills the
// program if it is still running that long after its first launch. Stacks hold the paths of this PC, and are left out.

#include "core/base/platform/clock.hpp"
#include "core/base/platform/shared_memory.hpp"
#include "core/store/files/output_file.hpp"
#include "core/wire/commands.hpp"
#include "core/wire/tap_records.hpp"
#include "tests/support/tap_capture.hpp"

#include <QCoreApplication>
#include <QProcess>

int main(int argc, char** argv) {
    using namespace qs;
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    const SharedMemory memory(ringBytes(kRingCapacity));
    RingReader ring(memory.bytes());
    qputenv(kTapRingVariable, memory.name().c_str());
    qputenv("CUDA_INJECTION64_PATH",
            (QCoreApplication::applicationDirPath() + "/../lib/queuescope/queuescope-tap.so").toUtf8());
    QProcess program;
    program.setProcessChannelMode(QProcess::ForwardedChannels);
    program.start(arguments.at(3), arguments.mid(4));

    std::string file;
    std::optional<Nanos> firstLaunch;
    for (bool exited = false; !exited;) {
        exited = program.waitForFinished(10) || program.state() == QProcess::NotRunning;
        ring.read(SIZE_MAX, [&](const Record& record) {
            if (!firstLaunch && record.type == RecordType::TapEnter && record.as<TapEnter>().call == TapCall::Launch)
                firstLaunch = monotonicNow();
            if (record.type != RecordType::TapStack)
                test::appendToCapture(file, record);
        });
        if (firstLaunch && monotonicNow() - *firstLaunch > 1ms * arguments.at(2).toInt())
            program.kill();
    }
    writeWholeFile(arguments.at(1), qCompress(QByteArray::fromStdString(file)).toStdString(), true);
}
