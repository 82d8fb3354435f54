#pragma once

// The cure for one of a program's long kernels. Every finding about that kernel gives the same one.

#include "core/model/report.hpp"
#include "core/model/run.hpp"

namespace qs {

struct KernelCure {
    std::string remedy;
    std::string code;
};

/// `time` is how long its longest launch takes on the card that is asked about.
KernelCure cureOfLongKernel(const Run& run, const Segment& segment, const KernelFigures& kernel, Nanos time);

KernelLanguage languageOf(const Run& run, std::uint32_t kernel);

/// Whether the kernel belongs to one of NVIDIA's libraries or to a framework, judging by its name.
bool isLibrarys(const Run& run, std::uint32_t kernel);

} // namespace qs
