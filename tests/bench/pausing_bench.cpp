#include "tests/bench/bench.hpp"
#include "tests/pausing/kernel_generator.hpp"
#include "tests/pausing/speed.hpp"
#include "tests/pausing/toolkit.hpp"

#include <fmt/core.h>

#include <cmath>
#include <regex>

namespace qs::bench {
namespace {

/// The time from a module's text to its first kernel's copy, as more and more kernels follow that one.
void timeCompiler() {
    constexpr unsigned kKernels = 10;
    const std::string small = test::compileToPtx(test::generatedSource(1, kKernels), "-arch compute_75");
    const std::string kernels = small.substr(small.find(".visible .entry generated1("));
    std::string text = small;
    for (const std::size_t megabytes : {5U, 50U}) {
        while (text.size() < megabytes * 1'000'000)
            text += std::regex_replace(kernels, std::regex("generated"), fmt::format("more{}_", text.size()));
        std::vector<double> seconds;
        for (unsigned seed = 1; seed <= kKernels; ++seed)
            seconds.push_back(
                toSeconds(timeOf([&] { ptx::pausableCopyOf(ptx::Module(text), fmt::format("generated{}", seed)); })));
        row(fmt::format("one copy from a {} MB module, s", megabytes), withSpread(seconds));
    }
}

void timeKernels() {
    struct Shape {
        const char* name;
        unsigned blocks;
        unsigned threads;
        unsigned work;
    };
    constexpr std::array kShapes{
        Shape{"juliaSet", 1024, 256, 1'500'000},         Shape{"tiledDistances", 512, 256, 40'000},
        Shape{"raggedThenSummed", 512, 256, 20'000'000}, Shape{"persistentWorkers", 512, 128, 8'000},
        Shape{"sweepsMemory", 1024, 256, 60'000},        Shape{"marchRays", 8192, 128, 150},
        Shape{"oneItemEach", 16384, 256, 700'000},       Shape{"briefBlocks", 2'000'000, 256, 5'000}};
    const std::string flags = "-arch " + test::gpuArchitecture();
    const std::string ptx = test::compileToPtx(test::builtFile("programs/long_kernels.cu"), flags);
    const test::OriginalModule module(ptx, test::assemble(ptx, flags));
    module.run("makeScene", {});
    constexpr std::size_t kBytes = sizeof(unsigned) << 22U;
    const DeviceBuffer buffer(*test::unguardedGpu(), kBytes);
    buffer.clear();
    CUdeviceptr address = buffer.address();

    fmt::print("  Each kernel by itself, then in parts of 100 ms and of 10 ms:\n");
    double logKept = 0;
    for (Shape shape : kShapes) {
        const test::KernelLaunch launch{{shape.blocks, 1, 1}, {shape.threads, 1, 1}, {&address, &shape.work}};
        const test::Speed speed = test::speedOf(module, {shape.name, launch, {{address, kBytes}}}, {100ms, 10ms});
        fmt::print("  {:<18}{}\n", shape.name, test::textOf(speed));
        logKept += std::log(speed.budgets.front().kept);
    }
    row("geometric mean at 100 ms", fmt::format("{:.1f}% kept", 100 * std::exp(logKept / kShapes.size())));
}

} // namespace

void pausingBench() {
    timeCompiler();
    if (test::unguardedGpu() != nullptr)
        timeKernels();
    else
        row("real kernels skipped", "They need an NVIDIA GPU with no watchdog.");
}

} // namespace qs::bench
