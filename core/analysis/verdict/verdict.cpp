#include "core/analysis/verdict/verdict.hpp"

#include "core/base/quantity.hpp"
#include "core/model/settings/graph_length.hpp"

#include <tuple>

namespace qs {
namespace {

/// Where the samples of a job stay this many times under the margin, what lies between them is no cause for alarm.
constexpr int kRoomForTheUnseen = 8;

bool timedOut(const Run& run) {
    return run.state.ending && run.state.ending->outcome == Outcome::Timeout;
}

void conclude(Assessment& assessment, Verdict verdict, Reason reason) {
    assessment.verdict = verdict;
    assessment.reason = reason;
}

/// By the exposure alone, for a watchdog that has a limit.
Assessment assess(const Segment& segment, const Watchdog& watchdog) {
    Assessment assessment{.exposure = exposureOf(segment, watchdog), .watchdog = watchdog, .cards = watchdog.cards};
    const Estimate& time = assessment.exposure.time;
    const Estimate longest = longestLaunchOf(segment).time;
    assessment.exposure.queuedBeside = time.expected - longest.expected;
    if (time.high < watchdog.margin()) {
        conclude(assessment, Verdict::Safe, Reason::UnderMargin);
        return assessment;
    }
    const bool oneLaunchDoesIt = longest.low >= watchdog.margin() && time.expected < scaled(longest.expected, 1.5);
    if (time.low >= watchdog.margin())
        conclude(assessment, Verdict::AtRisk, oneLaunchDoesIt ? Reason::LongLaunch : Reason::PileUp);
    else
        conclude(assessment, Verdict::CannotTell, Reason::NearMargin);
    if (watchdog.cards == Cards::AnyWindowsPc && longest.high < watchdog.margin())
        assessment.cards = Cards::NotPreempting;
    return assessment;
}

/// What is missing of a program's work, in words, or nothing.
std::string gapIn(const Run& run, const Segment& segment) {
    // No thread wakes this late. CUPTI leaves out kernels that other kernels launch, for one.
    constexpr Nanos kTooLate = 250ms;
    const Nanos late = segment.figures.program ? segment.figures.program->unseenWork.value : 0ns;
    if (!run.state.gap.empty() || late < kTooLate)
        return run.state.gap;
    return "a wait went on for " + formatDuration(late) +
           " after all the work that was seen had ended, so some was not";
}

/// Why the segment cannot show that anything is safe, if it cannot.
std::optional<Reason> gapInEvidence(const Run& run, std::size_t index) {
    const Segment& segment = run.segments[index];
    if (segment.endedBy(SegmentEnding::Refused)) {
        // Only a user's kernel has been timed in parts.
        const bool surveyed = segment.plan.prediction && segment.plan.prediction->timedShare > 0;
        return surveyed ? std::nullopt : std::optional(Reason::NotLaunched);
    }
    if (run.state.lostRecords > 0)
        return Reason::RecordsLost;
    if (!gapIn(run, segment).empty())
        return Reason::Incomplete;
    if (index + 1 == run.segments.size() && run.state.ending && run.state.ending->failed())
        return Reason::BrokeOff;
    if (segment.figures.untimed > 0)
        return Reason::ClockStepped;
    return segment.figures.done == 0 ? std::optional(Reason::NothingFinished) : std::nullopt;
}

/// A gap in the evidence spoils "safe", but hides no risk.
Assessment withEvidence(Assessment assessment, const Run& run, std::size_t index) {
    if (index + 1 == run.segments.size() && timedOut(run)) {
        conclude(assessment, Verdict::AtRisk, Reason::Reset);
        assessment.cards = Cards::ThisPc;
    }
    if (const auto gap = gapInEvidence(run, index); gap && assessment.verdict != Verdict::AtRisk)
        conclude(assessment, Verdict::CannotTell, *gap);
    return assessment;
}

std::optional<Nanos> pileOfOnePass(const Segment& segment) {
    const SegmentPlan& plan = segment.plan;
    if (!plan.prediction || plan.timing != Timing::Markers ||
        segment.figures.mostUnawaited <= plan.chunksInJob(plan.items))
        return std::nullopt;
    return plan.prediction->pile.expected;
}

JudgedWork workOf(const Segment& segment) {
    const SegmentPlan& plan = segment.plan;
    const bool launched = !segment.endedBy(SegmentEnding::Refused);
    const std::optional<double> seen = seenShareOf(segment);
    return {.builtIn = plan.timing == Timing::Stamps,
            .launched = launched,
            .steered = plan.settings.steering.has_value(),
            .heldByGuard = segment.figures.guardWaits.count > 0,
            .items = plan.items,
            .itemName = plan.itemName,
            .longestLaunch = longestLaunchOf(segment).time,
            .oneItem = plan.prediction ? plan.prediction->oneItem : 0ns,
            .pileOfOnePass = pileOfOnePass(segment),
            .seenShare = seen,
            .stretch = plan.coverage.wholeRun ? std::nullopt : std::optional(segment.span().length()),
            .widestGap = seen.value_or(1) < 1 ? plan.prediction->widestGap : 0,
            .slower = plan.slower,
            .graphAsked = launched ? askedGraphLength(plan.settings) : 1,
            .graphRun = launched ? plan.launchesPerCall : 1};
}

std::optional<Caveat> caveatOf(const Judgement& judgement) {
    if (judgement.verdict != Verdict::Safe)
        return std::nullopt;
    if (judgement.underWindows)
        return judgement.underWindows->verdict == Verdict::Safe ? std::nullopt
                                                                : std::optional(Caveat::NotSafeUnderWindows);
    const bool littleRoom = judgement.exposure.time.high * kRoomForTheUnseen > judgement.watchdog.margin();
    return judgement.work.widestGap > 0 && littleRoom ? std::optional(Caveat::PartlySeen) : std::nullopt;
}

/// Over the whole run, since one launch can be split under several settings. Parts take a little longer than the whole.
Assessment withoutSteering(const Run& run, const Watchdog& watchdog, double slower) {
    Nanos longest{};
    Nanos pile{};
    for (const SteeredKernel& kernel : run.state.steering->kernels)
        longest = std::max(longest, kernel.longestWhole);
    for (const Segment& segment : run.segments) {
        const Figures& figures = segment.figures;
        longest = std::max(longest, figures.longestKernel.value);
        pile = std::max({pile, figures.backlog.value, figures.program ? figures.program->pileUnheld : 0ns});
    }
    const bool byPile = watchdog.countsPiles() && pile > scaled(longest, 1.5);
    const Nanos time = scaled(watchdog.countsPiles() ? std::max(pile, longest) : longest, slower);
    Assessment assessment{.exposure = {.time = Estimate::exactly(time),
                                       .basis = Basis::Predicted,
                                       .queuedBeside = time - scaled(longest, slower)},
                          .watchdog = watchdog,
                          .cards = watchdog.cards};
    // It is never called safe: it did not run that way.
    if (time >= watchdog.margin())
        conclude(assessment, Verdict::AtRisk, byPile ? Reason::PileUp : Reason::LongLaunch);
    else
        conclude(assessment, Verdict::CannotTell, Reason::NotLaunched);
    return assessment;
}

Judgement besideUnsteered(Judgement judgement, const Run& run, std::size_t index) {
    const SegmentPlan& plan = run.segments[index].plan;
    if (run.state.steering && judgement.reason != Reason::Reset && !gapInEvidence(run, index))
        judgement.unsteered = withoutSteering(run, plan.watchdog.orWindows(), plan.slower);
    return judgement;
}

Judgement judge(const Run& run, std::size_t index, const Watchdog& watchdog) {
    const Segment& segment = run.segments[index];
    const Assessment asIfLimited = withEvidence(assess(segment, watchdog.orWindows()), run, index);
    Judgement judgement{asIfLimited};
    if (!watchdog.limit) {
        const bool launched = !segment.endedBy(SegmentEnding::Refused);
        const Assessment here{.verdict = launched ? Verdict::Safe : Verdict::CannotTell,
                              .reason = launched ? Reason::NoWatchdog : Reason::NotLaunched,
                              .exposure = exposureOf(segment, watchdog),
                              .watchdog = watchdog};
        judgement = {withEvidence(here, run, index), asIfLimited};
    }
    judgement.work = workOf(segment);
    const Watchdog windows =
        watchdog.batched ? watchdog : watchdog.asked({kWindowsLimit, watchdog.cards == Cards::Preempting});
    judgement.forWindows = withEvidence(assess(segment, windows), run, index).verdict;
    // On a slower card, steering would make other parts.
    if (!gapInEvidence(run, index) && !judgement.work.steered) {
        const Watchdog limited = watchdog.orWindows();
        judgement.work.safeSlowdown = slowdownReaching(limited.margin(), segment, limited);
        judgement.work.survivedSlowdown = slowdownReaching(limited.limit.value(), segment, limited);
    }
    judgement.caveat = caveatOf(judgement);
    judgement.missing = judgement.reason == Reason::RecordsLost ? run.state.lostRecords : segment.figures.untimed;
    if (judgement.reason == Reason::Incomplete)
        judgement.obstacle = gapIn(run, segment);
    return judgement;
}

Judgement withObstacle(Judgement judgement, const std::string& obstacle) {
    if (obstacle.empty() || judgement.verdict == Verdict::AtRisk)
        return judgement;
    conclude(judgement, Verdict::CannotTell, Reason::Incomplete);
    judgement.caveat.reset();
    judgement.obstacle = obstacle;
    return judgement;
}

Judgement withoutMeasurement(const Run& run) {
    Judgement judgement;
    judgement.watchdog = run.machine.watchdog;
    if (timedOut(run))
        conclude(judgement, Verdict::AtRisk, Reason::Reset);
    return withObstacle(judgement, run.state.gap);
}

} // namespace

Judgement judgeSegment(const Run& run, std::size_t index) {
    return judge(run, index, run.segments[index].plan.watchdog);
}

Judgement judgeForShipping(const Run& run, std::size_t index) {
    return judge(run, index, run.segments[index].plan.watchdog.orWindows());
}

bool isWorse(const Judgement& first, const Judgement& second) {
    const auto rank = [](const Judgement& judgement) {
        const Assessment& limited = judgement.underWindows ? *judgement.underWindows : judgement;
        return std::tuple{judgement.verdict, judgement.reason == Reason::Reset, judgement.caveat.has_value(),
                          ratio(limited.exposure.time.expected, limited.watchdog.margin())};
    };
    return rank(first) > rank(second);
}

bool wasPassedThrough(const Run& run, std::size_t index) {
    const Segment& segment = run.segments[index];
    const bool replaced = index + 1 < run.segments.size() && segment.endedBy(SegmentEnding::Interrupted);
    const bool cameTooLate = index > 0 && segment.plan.settings.steering && segment.figures.launches == 0;
    return (replaced || cameTooLate) && judgeSegment(run, index).reason == Reason::NothingFinished;
}

std::optional<std::size_t> worstSegment(const Run& run, std::size_t first) {
    std::optional<std::size_t> worst;
    Judgement itsJudgement;
    for (std::size_t index = first; index < run.segments.size(); ++index) {
        Judgement judgement = judgeSegment(run, index);
        if (!wasPassedThrough(run, index) && (!worst || isWorse(judgement, itsJudgement))) {
            worst = index;
            itsJudgement = std::move(judgement);
        }
    }
    return worst;
}

Judgement judgeRun(const Run& run) {
    const auto worst = worstSegment(run);
    return worst ? besideUnsteered(judgeSegment(run, *worst), run, *worst) : withoutMeasurement(run);
}

Judgement judgeAnswer(const Report& report, const Run& run) {
    if (timedOut(run))
        return judgeRun(run);
    if (!report.focus)
        return withObstacle(withoutMeasurement(run), report.obstacle);
    const std::size_t index = report.focus->segment;
    const Judgement judgement = report.id == kTuneReport ? judgeForShipping(run, index) : judgeSegment(run, index);
    return withObstacle(besideUnsteered(judgement, run, index), report.obstacle);
}

} // namespace qs
