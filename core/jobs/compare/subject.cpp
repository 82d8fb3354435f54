#include "core/jobs/compare/subject.hpp"

#include "core/analysis/verdict/shipping.hpp"
#include "core/base/error.hpp"
#include "core/base/quantity.hpp"
#include "core/capture/import/import.hpp"

#include <QDir>

namespace qs {
namespace {

constexpr std::uint64_t kSlices = 8;

/// Work over time, in equal slices of a span. A launch's work is spread evenly over the time that it ran.
class SlicedRate {
public:
    explicit SlicedRate(Span span)
        : begin_(span.begin), width_(std::max<Nanos>(span.length() / static_cast<Nanos::rep>(kSlices), 1ns)) {}

    void add(Span ran, double items) {
        ran.end = std::max(ran.end, ran.begin + 1ns);
        Nanos begin = begin_;
        for (double& rate : perSecond_) {
            if (const Nanos shared = std::min(ran.end, begin + width_) - std::max(ran.begin, begin); shared > 0ns)
                rate += items * ratio(shared, ran.length()) / toSeconds(width_);
            begin += width_;
        }
    }

    [[nodiscard]] const std::vector<double>& perSecond() const { return perSecond_; }

private:
    Nanos begin_;
    Nanos width_;
    std::vector<double> perSecond_ = std::vector<double>(kSlices);
};

Subject subjectAt(const std::shared_ptr<const Recording>& recording, const std::string& name, std::size_t index) {
    const StoredRun& stored = recording->mainRun();
    if (index >= stored.run.segments.size())
        throw Error(name + " has no segment " + std::to_string(index) + ". `queuescope show` lists them.");
    return {.label = name + "#" + std::to_string(index),
            .recording = recording,
            .stored = &stored,
            .index = index,
            .judgement = judgeSegment(stored.run, index),
            .advice = recording->advice() ? recording->advice() : provenAdvice(stored.run, index),
            .findings = findingsOf(stored.run, index)};
}

Subject wholeFile(const std::shared_ptr<const Recording>& recording, const std::string& name) {
    const StoredRun& stored = recording->mainRun();
    const auto index = recording->isAnswered() ? recording->mainSegment() : worstSegment(stored.run);
    Subject subject{
        name, recording, &stored, index, recording->judgement(), recording->advice(), recording->findings()};
    if (!recording->isAnswered() && index)
        subject.advice = provenAdvice(stored.run, *index);
    return subject;
}

/// Windows' shells leave this to the program.
QStringList withWildcardsExpanded(const QStringList& typed) {
    QStringList sources;
    for (const QString& source : typed) {
        const QFileInfo pattern(source);
        const QStringList names =
            pattern.exists() ? QStringList() : pattern.dir().entryList({pattern.fileName()}, QDir::Files);
        for (const QString& name : names)
            sources << pattern.dir().filePath(name);
        if (names.isEmpty())
            sources << source;
    }
    return sources;
}

} // namespace

std::vector<Subject> subjectsOf(const QStringList& typed, const WhatIf& whatIf, const ExportProgress& progress) {
    const QStringList sources = withWildcardsExpanded(typed);
    std::vector<Subject> subjects;
    for (const QString& source : sources) {
        const ExportProgress ofThisFile = partOf(progress, subjects.size(), static_cast<std::size_t>(sources.size()));
        reportProgress(ofThisFile, 0);
        bool picksSegment = false;
        const unsigned picked = source.section('#', -1).toUInt(&picksSegment);
        picksSegment &= source.contains('#') && !QFileInfo::exists(source);
        const QFileInfo file(picksSegment ? source.section('#', 0, -2) : source);
        const bool nameIsShared = std::ranges::any_of(sources, [&](const QString& other) {
            return other != source && QFileInfo(other).fileName() == QFileInfo(source).fileName();
        });
        const std::string name = printable((nameIsShared ? file.filePath() : file.fileName()).toStdString());
        const std::shared_ptr<const Recording> recording = openRecordingOrTrace(file.filePath(), whatIf, ofThisFile);
        const StoredRun& stored = recording->mainRun();
        if (picksSegment) {
            subjects.push_back(subjectAt(recording, name, picked));
        } else if (sources.size() == 1) {
            for (std::size_t index = 0; index < stored.run.segments.size(); ++index)
                if (!wasPassedThrough(stored.run, index))
                    subjects.push_back(subjectAt(recording, "setting ", index));
        } else {
            subjects.push_back(wholeFile(recording, name));
        }
    }
    if (subjects.size() < 2)
        throw Error("There is nothing to compare with. Give two recordings, or one that holds several settings.");
    return subjects;
}

Slices slicesOf(const Subject& subject, const ExportProgress& progress) {
    constexpr std::uint64_t kLaunchesPerReport = 1 << 16;
    Slices slices;
    const Segment* segment = subject.segment();
    if (segment == nullptr)
        return slices;
    for (const Counter& window : subject.stored->run.counter(CounterKind::CpuPercent))
        if (window.window.begin >= segment->measured().begin && window.window.end <= segment->measured().end &&
            window.window.length() >= 50ms)
            slices.cpuPercent.push_back(window.value);

    struct Slice {
        Histogram gpu, launch, wake;
    } slice;
    const std::uint64_t perSlice = std::max<std::uint64_t>(segment->figures.done / kSlices, 1);
    std::uint64_t seen = 0;
    SlicedRate rate({segment->measured().end - segment->ownTime(), segment->measured().end});
    const auto add = [&](std::size_t, const TimedLaunch& launch) {
        if (launch.status != LaunchStatus::Done || !launch.gpuTime)
            return;
        if (segment->figures.program && !segment->measured().overlaps({*launch.end, *launch.end}))
            return;
        for (auto [histogram, time] :
             {std::pair{&slice.gpu, launch.gpuTime}, {&slice.launch, launch.launchTime()}, {&slice.wake, launch.wake}})
            if (time)
                histogram->add(*time);
        rate.add({*launch.start, *launch.end}, static_cast<double>(launch.items));
        if (seen % kLaunchesPerReport == 0)
            reportProgress(progress, static_cast<double>(seen) / static_cast<double>(perSlice * kSlices));
        if (++seen % perSlice != 0)
            return;
        for (auto [histogram, medians] : {std::pair{&slice.gpu, &slices.gpuMicros},
                                          {&slice.launch, &slices.launchMicros},
                                          {&slice.wake, &slices.wakeMicros}})
            if (const auto distribution = histogram->distribution())
                medians->push_back(toMicros(distribution->p50));
        slice = {};
    };
    forEachTimedLaunch(*subject.stored, add, subject.index);
    if (!segment->trimmed)
        slices.itemsPerSecond = rate.perSecond();
    return slices;
}

} // namespace qs
