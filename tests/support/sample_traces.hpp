#pragma once

// Made-up programs, written as other tools would trace them.

#include <QString>

#include <cstdint>
#include <string>
#include <vector>

namespace qs::test {

/// A call and what it ran on the GPU. Times are in microseconds.
struct TracedStep {
    enum class Work { None, Kernel, Download, Upload };

    std::string call; ///< Empty if the trace lacks it.
    std::int64_t begin = 0;
    std::int64_t end = 0;
    Work work = Work::None;
    std::int64_t start = 0;
    std::int64_t finish = 0;
    int stream = 7;
    int result = 0;
};

struct SampleProgram {
    std::vector<TracedStep> steps;
    std::string range = "epoch"; ///< It spans all of the steps.
    std::string system = "Ubuntu 24.04";

    void launch(std::int64_t at, std::int64_t start, std::int64_t finish, int stream = 7) {
        steps.push_back({"cudaLaunchKernel", at, at + 4, TracedStep::Work::Kernel, start, finish, stream});
    }
    void call(const std::string& name, std::int64_t begin, std::int64_t end) { steps.push_back({name, begin, end}); }
};

/// Launches in three streams at random, with a wait for the device now and then.
SampleProgram randomProgram(unsigned seed, std::size_t launches);

/// These are in each file, in the places where real ones have them.
inline constexpr const char* kTracedUser = "marguerite";
inline constexpr const char* kTracedHost = "DESKTOP-7QK";

enum class PyTorchStyle { Before2022, Recent };

// Each returns the path. A PyTorch trace is gzipped if that ends in .gz.
QString writePyTorchTrace(const QString& path, const SampleProgram& program, PyTorchStyle style = PyTorchStyle::Recent);
QString writeNsightExport(const QString& path, const SampleProgram& program);

} // namespace qs::test
