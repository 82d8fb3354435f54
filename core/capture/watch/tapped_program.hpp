#pragma once

#include "core/capture/watch/watch.hpp"

#include <QProcess>

namespace qs {

/// QProcess kills its child when it is destroyed, and the program is not ours to end.
struct LeaveRunning {
    void operator()(QProcess* process) const {
        if (process->state() == QProcess::NotRunning)
            delete process;
    }
};
using TappedProgram = std::unique_ptr<QProcess, LeaveRunning>;

/// Starts the program with the tap, which writes to the ring `ringName`. Throws Error.
TappedProgram startWithTap(const WatchOrder& order, const Machine& machine, const std::string& ringName);

/// Starts the program with the tap through `handOverTo`, and records nothing.
int handOverWithTap(const WatchOrder& order, const Machine& machine);

/// Says that the program is 32-bit, or is empty. A 32-bit launcher may still start a program that can be watched.
std::string describeIf32Bit(const WatchOrder& order);

/// The tap's path, as CUDA and NVTX are given it. Throws Error.
QString tapForLoaders();

/// Whether CUDA will load another profiler in place of the tap.
bool anotherInjectionIsSet(const WatchOrder& order);

} // namespace qs
