#include "core/capture/session/gpu_claim.hpp"

#include "core/base/error.hpp"
#include "core/capture/session/folders.hpp"

#include <QDateTime>
#include <QDir>
#include <QFileInfo>
#include <QUuid>

#include <fmt/core.h>

namespace qs {
namespace {

QString stemFor(const std::string& gpuKey) {
    return "gpu-" + QByteArray::fromStdString(gpuKey).toHex();
}

QString resetMarker() {
    return stateFolder() + "/last-reset";
}

} // namespace

GpuClaim::GpuClaim(const std::string& gpuKey, Use use)
    : lock_(stateFolder() + '/' + stemFor(gpuKey) +
            (use == Use::Alone ? "" : "-" + QUuid::createUuid().toString(QUuid::Id128)) + ".lock") {
    if (const Nanos left = pauseLeftAfterReset(); left > 0ns)
        throw Error(
            fmt::format("The GPU was reset less than a minute ago, and repeated resets can crash the PC. Wait {} s.",
                        std::chrono::ceil<std::chrono::seconds>(left).count()),
            ExitCode::Refused);
    // Claims take turns, so that one which only tries another's lock is not taken for its holder.
    const QDir folder(stateFolder());
    QLockFile turn(folder.filePath(stemFor(gpuKey) + ".turn"));
    turn.lock();
    for (const QString& name : folder.entryList({stemFor(gpuKey) + (use == Use::Alone ? "*.lock" : ".lock")})) {
        QLockFile other(folder.filePath(name));
        other.setStaleLockTime(0);
        if (!other.tryLock() && other.error() == QLockFile::LockFailedError)
            throw Error("Another QueueScope is driving this GPU, and their work together could trip the watchdog. Stop "
                        "it first.",
                        ExitCode::Refused);
    }
    if (lock_.tryLock())
        return;
    throw Error("The folder " + stateFolder().toStdString() +
                " cannot be written. Set QUEUESCOPE_HOME to one that can.");
}

void noteGpuReset() {
    QFile marker(resetMarker());
    if (marker.open(QIODevice::WriteOnly))
        marker.write("The GPU may have been reset when this file was written.\n");
}

Nanos pauseLeftAfterReset() {
    const QFileInfo marker(resetMarker());
    // The size of the age is what counts: a clock that was set back must not lock the GPU for hours.
    const Nanos age =
        marker.exists() ? 1ms * marker.lastModified().msecsTo(QDateTime::currentDateTime()) : kPauseAfterReset;
    return std::chrono::abs(age) < kPauseAfterReset ? std::min(kPauseAfterReset - age, kPauseAfterReset) : 0ns;
}

} // namespace qs
