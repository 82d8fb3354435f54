#pragma once

#include "core/store/files/output_file.hpp"
#include "core/store/replay/recording.hpp"

#include <memory>

namespace qs {

/// One setting on one PC, as a side of a comparison.
struct Subject {
    std::string label;
    std::shared_ptr<const Recording> recording;
    const StoredRun* stored = nullptr;
    std::optional<std::size_t> index; ///< Empty if the file measured nothing.
    Judgement judgement;
    std::optional<Advice> advice; ///< A setting that ran safely on that PC.
    std::vector<Finding> findings;

    [[nodiscard]] const Segment* segment() const { return index ? &stored->run.segments[*index] : nullptr; }
};

/// Throws Error.
std::vector<Subject> subjectsOf(const QStringList& typed, const WhatIf& whatIf, const ExportProgress& progress);

/// A segment's figures in each eighth of its launches or of its time, which is where their spread comes from.
struct Slices {
    std::vector<double> gpuMicros, launchMicros, wakeMicros, itemsPerSecond, cpuPercent;
};

Slices slicesOf(const Subject& subject, const ExportProgress& progress);

} // namespace qs
