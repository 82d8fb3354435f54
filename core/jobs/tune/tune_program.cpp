#include "core/jobs/tune/tune_program.hpp"

#include "core/analysis/figures/spread.hpp"
#include "core/analysis/findings/kernel_cure.hpp"
#include "core/analysis/findings/steering_words.hpp"
#include "core/analysis/verdict/exposure.hpp"
#include "core/analysis/verdict/verdict.hpp"
#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"
#include "core/model/settings/setting_words.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

/// A setting's first and last parts are shared with its neighbours.
Nanos trialTime(const Steering& steering) {
    return std::max<Nanos>(300ms, 6 * steering.chunk.value_or(0ns));
}

/// The largest chunk first, since a short program gets no further and that one costs it the least.
std::vector<Steering> settingsToTry(const Watchdog& watchdog) {
    const Steering usual = Steering().on(watchdog);
    std::vector<Steering> all{usual};
    for (const Nanos chunk : {5ms, 20ms, 50ms, 10ms, 2ms})
        if (chunk < *usual.chunk)
            all.push_back({chunk, usual.sync, usual.queued});
    all.push_back({usual.chunk, SteeredSync::Blocking, usual.queued});
    return all;
}

/// Goes on to the next setting whenever the GPU has worked for long enough under one.
class Sweep {
public:
    std::optional<Steering> next(const Run& run) {
        constexpr std::size_t kRounds = 3;
        if (run.segments.size() != asked_)
            return std::nullopt;
        const Segment& now = run.segments.back();
        const std::vector<Steering> all = settingsToTry(now.plan.watchdog);
        const Nanos needed = trialTime(now.plan.settings.steering.value());
        const bool tried =
            now.figures.done > 0 && (now.figures.gpuBusy >= needed || now.figures.active.length() >= 3 * needed);
        return tried && asked_ <= kRounds * all.size() ? std::optional(all[asked_++ % all.size()]) : std::nullopt;
    }

private:
    std::size_t asked_ = 1;
};

/// The one that took the most time. Its blocks measure the program's progress.
std::uint32_t mainKernel(const Run& run) {
    const std::vector<KernelFigures> all = kernelsOfRun(run);
    return all.empty()
               ? kNone
               : std::ranges::max(all, {}, [](const KernelFigures& kernel) { return kernel.time.total; }).kernel;
}

/// Its blocks then end too seldom to measure a trial by. Each second that it runs counts for the blocks that end in an
/// average one.
bool hasLongBlocks(const Run& run, std::uint32_t kernel) {
    const SteeredKernel* steered = steeredKernel(run, kernel);
    return steered != nullptr && steered->hasLongBlocks;
}

double blocksDone(const Run& run, const KernelFigures& kernel) {
    if (!hasLongBlocks(run, kernel.kernel))
        return kernel.items;
    const std::vector<KernelFigures> all = kernelsOfRun(run);
    const KernelFigures& whole = *std::ranges::find(all, kernel.kernel, &KernelFigures::kernel);
    return whole.items * ratio(kernel.time.total, std::max<Nanos>(whole.time.total, 1ns));
}

void addTrial(Candidate& candidate, const Run& run, std::size_t index, const KernelFigures& kernel) {
    const Segment& segment = run.segments[index];
    const Judgement judgement = judgeForShipping(run, index);
    const bool safe = judgement.verdict == Verdict::Safe && (candidate.throughputs.empty() || candidate.advisable());
    candidate.standing = safe ? Standing::Advisable : Standing::NotSafe;
    candidate.throughputs.push_back(blocksDone(run, kernel) / toSeconds(segment.ownTime()));
    if (segment.figures.cpuPercent)
        candidate.cpuPercents.push_back(*segment.figures.cpuPercent);
    candidate.worstChunk = std::max(candidate.worstChunk, segment.figures.longestKernel.value);
    candidate.exposure = std::max(candidate.exposure, settledExposureOf(segment, judgement.exposure.time.expected));
}

/// By rising chunk.
std::vector<Candidate> candidatesIn(const Run& run, std::uint32_t kernel) {
    std::vector<Candidate> all;
    for (std::size_t index = 0; index < run.segments.size(); ++index) {
        const Segment& segment = run.segments[index];
        const Settings& settings = segment.plan.settings;
        const auto figures = std::ranges::find(segment.figures.kernels, kernel, &KernelFigures::kernel);
        if (figures == segment.figures.kernels.end() || segment.ownTime() <= 0ns)
            continue;
        auto candidate = std::ranges::find(all, settings, &Candidate::settings);
        if (candidate == all.end())
            candidate = all.insert(candidate, {.settings = settings, .chunk = settings.steering->chunk.value()});
        addTrial(*candidate, run, index, *figures);
    }
    std::ranges::stable_sort(all, {}, &Candidate::chunk);
    return all;
}

const Candidate* choose(const std::vector<Candidate>& all, Goal goal, bool anySplit) {
    std::vector<Candidate> chunks;
    std::ranges::copy_if(all, std::back_inserter(chunks), [&](const Candidate& candidate) {
        return candidate.settings.steering->sync == SteeredSync::Predictive &&
               (anySplit || candidate.chunk == all.back().chunk);
    });
    const Candidate* chunk = chooseChunk(chunks, goal);
    chunk = chunk != nullptr ? chunk : chooseChunk(chunks, Goal::Balanced);
    if (chunk == nullptr)
        return nullptr;
    std::vector<Candidate> waits;
    std::ranges::copy_if(all, std::back_inserter(waits),
                         [&](const Candidate& other) { return other.chunk == chunk->chunk; });
    return &*std::ranges::find(all, chooseWait(waits, goal).settings, &Candidate::settings);
}

/// The size of the longest part is one that has run safely.
std::vector<KernelAdvice> kernelAdvice(const Run& run, const Segment& segment) {
    std::vector<KernelAdvice> advice;
    const Nanos chunk = segment.plan.settings.steering->chunk.value();
    for (const KernelFigures& kernel : segment.figures.kernels) {
        const SteeredKernel* steered = steeredKernel(run, kernel.kernel);
        if (steered == nullptr || steered->longestWhole <= chunk)
            continue;
        const std::string label = kernelLabel(run, segment, kernel.kernel);
        const auto parts = static_cast<std::uint64_t>(std::ceil(ratio(steered->longestWhole, chunk)));
        advice.push_back(steered->hasLongBlocks
                             ? KernelAdvice{label, 0, steered->longestWhole / static_cast<Nanos::rep>(parts), parts}
                             : KernelAdvice{label, kernel.itemsInLongest, kernel.time.longest.value});
        advice.back().language = languageOf(run, kernel.kernel);
    }
    return advice;
}

void tabulate(Report& report, const std::vector<Candidate>& all, const Candidate* chosen) {
    report.labelTitle = "Setting";
    report.columns = {{"throughput", "Blocks", Unit::PerSecond, true},
                      {"cpu", "CPU", Unit::Percent, true},
                      {"exposure", "Worst exposure", Unit::Micros, true},
                      {"longest", "Longest launch", Unit::Micros}};
    for (const Candidate& candidate : all) {
        ReportRow& row = report.rows.emplace_back(ReportRow{.series = "",
                                                            .label = describeSettings(candidate.settings),
                                                            .cells = {{spreadOf(candidate.throughputs)},
                                                                      {spreadOf(candidate.cpuPercents)},
                                                                      {spreadOf({toMicros(candidate.exposure)})},
                                                                      {spreadOf({toMicros(candidate.worstChunk)})}}});
        if (&candidate == chosen || !candidate.advisable())
            row.note = &candidate == chosen ? "advised" : "not shown to be safe";
        if (candidate.settings.steering->sync == SteeredSync::Predictive)
            row.micros = toMicros(candidate.chunk);
    }
}

void advise(Report& report, const Run& run, const Candidate& chosen) {
    const Segment& segment = run.segments[report.focus->segment];
    const ProgramAdvice& advice =
        report.programAdvice.emplace(ProgramAdvice{*chosen.settings.steering, kernelAdvice(run, segment)});
    report.sentence = "Steer it with " + describeSettings(chosen.settings) + ".";
    for (const KernelAdvice& kernel : advice.kernels)
        report.sentence += kernel.loopParts > 0
                               ? fmt::format(" Divide the loop of {} among {} launches ({} each).", kernel.kernel,
                                             formatCount(kernel.loopParts), formatDuration(kernel.time))
                               : fmt::format(" Launch {} of {} at a time ({}).", formatItems(kernel.blocks, "blocks"),
                                             kernel.kernel, formatDuration(kernel.time));
    if (advice.kernels.empty())
        report.sentence += " No kernel needs splitting for that.";
    report.notes.push_back("To run it so: " + programCommandLine(chosen.settings, {segment.plan.work}));
}

/// Of those with these settings, the one that did the most.
std::size_t fullestSegment(const Run& run, const Settings& settings) {
    const auto work = [&](const Segment& segment) {
        return segment.plan.settings == settings ? segment.figures.gpuBusy : -1ns;
    };
    return static_cast<std::size_t>(std::ranges::max_element(run.segments, {}, work) - run.segments.begin());
}

} // namespace

Report tuneProgram(Lab& lab, WatchOrder order, Goal goal) {
    Sweep sweep;
    order.question.limit = order.question.limit.value_or(kWindowsLimit);
    order.steering = Steering();
    order.followsControl = true;
    order.steerNext = [&](const Run& run) { return sweep.next(run); };
    watchProgram(lab, order);

    const Run& run = lab.current().run;
    const std::uint32_t kernel = mainKernel(run);
    const std::vector<Candidate> all = candidatesIn(run, kernel);
    const std::optional<std::size_t> worst = worstSegment(run);
    const bool anySplit = std::ranges::any_of(run.state.steering->kernels, [&](const SteeredKernel& each) {
        return !all.empty() && each.longestWhole > all.front().chunk;
    });
    // A kernel that cannot be split may have run under one setting only, and would under any.
    const bool allSafe = worst && judgeForShipping(run, *worst).verdict == Verdict::Safe;
    const Candidate* chosen = allSafe ? choose(all, goal, anySplit) : nullptr;

    Report report;
    report.id = kTuneReport;
    report.title = fmt::format("Tune of {}, for the goal \"{}\"", run.state.program->name, nameOf(goal));
    if (worst)
        report.focus = Focus{lab.current().index, chosen != nullptr ? fullestSegment(run, chosen->settings) : *worst};
    report.verdict = judgeAnswer(report, run).verdict;
    tabulate(report, all, chosen);
    if (chosen == nullptr) {
        report.sentence = "No advice: the program was not shown to be safe when steered.";
        return report;
    }
    advise(report, run, *chosen);
    const Segment& focus = run.segments[report.focus->segment];
    report.notes.push_back(
        fmt::format("Speed is in blocks of {} a second. It compares fairly only if the program did alike "
                    "work throughout.",
                    kernelLabel(run, focus, kernel)));
    if (hasLongBlocks(run, kernel))
        report.notes.emplace_back("Its blocks outlast a part, so speed is worked out from the time that it ran. That "
                                  "leaves out the time that it spent pausing.");
    if (const std::size_t wanted = settingsToTry(focus.plan.watchdog).size(); all.size() < wanted)
        report.notes.push_back(fmt::format(
            "The program ended after {} of {} settings. Give it more work to try the rest.", all.size(), wanted));
    return report;
}

} // namespace qs
