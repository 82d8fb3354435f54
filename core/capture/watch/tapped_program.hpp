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

/// Starts it with the tap, which writes to that ring. Throws Error.
TappedProgram startWithTap(const WatchOrder& order, const Machine& machine, const std::string& ringName);

/// The same with nothing recorded, as `handOverTo` does it.
int handOverWithTap(const WatchOrder& order, const Machine& machine);

/// Empty for any other program. A 32-bit launcher may still start a program that can be watched.
std::string describeIf32Bit(const WatchOrder& order);

/// Whether CUDA will load another profiler in place of the tap.
bool anotherInjectionIsSet(const WatchOrder& order);

} // namespace qs
