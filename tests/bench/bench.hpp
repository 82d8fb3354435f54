#pragma once

#include "core/base/time.hpp"

#include <QStringList>

#include <functional>
#include <vector>

namespace qs::bench {

void pacerBench();
void pausingBench();
void batchingBench();
void storageBench();
void tracesBench();
void commandsBench();
void windowBench();
void survivalBench();
void overheadBench();
void tracersBench();

// What the benchmarks run in a process of its own. Each prints numbers on one line.
void printBareLoops();
void printOpening(const QString& path);
void printExport(const QString& path);
void printImport(const QString& path);
void printStartUp();

std::vector<double> numbersPrintedBy(const QStringList& command);
/// The same, of this program with these arguments.
std::vector<double> numbersFrom(const QStringList& arguments);
void printNumbers(const std::vector<double>& numbers);

QString scratch(const QString& name);
Nanos timeOf(const std::function<void()>& action);
double peakMegabytes();
/// "1.012 (1.008 to 1.020)"
std::string withSpread(const std::vector<double>& values, int decimals = 3);
void row(const std::string& label, const std::string& result);

/// A recording of this many launches, made once. Its making is the recorder's benchmark.
QString longRecording(std::uint64_t launches);

} // namespace qs::bench
