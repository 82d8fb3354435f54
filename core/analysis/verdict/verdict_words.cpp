#include "core/analysis/verdict/verdict_words.hpp"

#include "core/base/quantity.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

std::string ofTheLimit(Nanos exposure, const Watchdog& watchdog) {
    const Nanos limit = watchdog.limit.value_or(kWindowsLimit);
    const double percent = 100 * ratio(exposure, limit);
    if (percent >= 200)
        return fmt::format("{:.1f} times the {} limit", percent / 100, formatDuration(limit));
    if (percent < 0.1)
        return fmt::format("under 0.1% of the {} limit", formatDuration(limit));
    return fmt::format("{:.{}f}% of the {} limit", percent, percent < 10 ? 1 : 0, formatDuration(limit));
}

std::string marginRule(const Watchdog& watchdog) {
    return fmt::format("safe is under {}{}", formatDuration(watchdog.margin()),
                       watchdog.battery ? " on a PC with a battery" : "");
}

std::string timeOf(const Estimate& time) {
    if (time.high >= kUnbounded)
        return "at least " + formatDuration(time.low);
    const std::string expected = formatDuration(time.expected);
    return expected == formatDuration(time.high) ? expected
                                                 : fmt::format("{} (up to {})", expected, formatDuration(time.high));
}

/// "300 ms (up to 315 ms), 15% of the 2 s limit"
std::string figuresOf(const Assessment& assessment, const JudgedWork& work) {
    const Estimate& time = assessment.exposure.time;
    return fmt::format("{}{}, {}", timeOf(time),
                       work.slower > 1 ? fmt::format(" on a card {:g} times slower", work.slower) : "",
                       ofTheLimit(time.high >= kUnbounded ? time.low : time.expected, assessment.watchdog));
}

std::string basisOf(const Exposure& exposure, const JudgedWork& work) {
    constexpr double kWorthSaying = 1.1;
    if (exposure.basis == Basis::Measured || !work.seenShare)
        return "";
    std::string words;
    if (*work.seenShare == 0)
        words = " This is predicted from smaller launches";
    else if (*work.seenShare >= 1)
        words = " This is predicted from timing all of the work";
    else
        words = fmt::format(" This is predicted from timing {} of the work", formatShare(*work.seenShare));
    if (exposure.clockDrop >= kWorthSaying)
        words += fmt::format(", for the lowest clock that was seen ({:.2g} times slower)", exposure.clockDrop);
    if (work.widestGap > 0)
        words += fmt::format("; the widest stretch that was not seen, {}, could hide a peak",
                             formatItems(work.widestGap, work.itemName));
    return words + ".";
}

std::string cardsOf(const Assessment& assessment) {
    const Watchdog& watchdog = assessment.watchdog;
    if (assessment.cards == Cards::Preempting && assessment.verdict == Verdict::Safe)
        return " That holds only for cards that preempt compute work.";
    if (assessment.cards == Cards::NotPreempting)
        return watchdog.preemption == Preemption::No
                   ? " That concerns only cards that do not preempt compute work, and this PC's is one."
                   : " That concerns only cards that cannot preempt compute work (before Pascal, or with it switched "
                     "off); assuming preemption (--assume-preemption) leaves those out.";
    if (assessment.cards != Cards::ThisPc || assessment.reason != Reason::PileUp)
        return "";
    return watchdog.preemption == Preemption::No
               ? " This PC's card does not preempt compute work, so queued launches count together."
               : " Whether this PC preempts compute work is not known, so queued launches count together.";
}

std::string scopeOf(const JudgedWork& work) {
    if (!work.seenShare)
        return work.steered ? "the work that was seen, as steered" : "the work that was seen";
    return work.builtIn ? "this built-in workload" : "the whole job";
}

std::string unlaunchedSize(const Judgement& judgement) {
    const JudgedWork& work = judgement.work;
    const std::string size = formatItems(work.items, work.itemName) + " would take ";
    if (judgement.exposure.time.expected <= scaled(work.longestLaunch.expected, 1.1))
        return size + (judgement.watchdog.limit ? figuresOf(judgement, work) : timeOf(work.longestLaunch));
    return fmt::format("{}{}, and queued work {}", size, timeOf(work.longestLaunch), figuresOf(judgement, work));
}

std::string safeWords(const Judgement& judgement) {
    const JudgedWork& work = judgement.work;
    if (!work.launched)
        return fmt::format("Safe for {}, though too long to be launched whole: {}.", scopeOf(work),
                           unlaunchedSize(judgement));
    return fmt::format("Safe for {}: the worst exposure {} {}.", scopeOf(work),
                       judgement.exposure.basis == Basis::Measured ? "was" : "is", figuresOf(judgement, work));
}

/// The exposure must not pass for the launch's own time where the two read differently.
std::string oneLaunch(const Exposure& exposure) {
    const Nanos time = exposure.time.expected;
    const bool isAlone =
        exposure.queuedBeside <= 0ns || formatDuration(time - exposure.queuedBeside) == formatDuration(time);
    return isAlone ? "one launch" : "one launch, with the work queued beside it,";
}

std::string riskWords(const Judgement& judgement) {
    const JudgedWork& work = judgement.work;
    const Exposure& exposure = judgement.exposure;
    const std::string rule = marginRule(judgement.watchdog);
    if (!work.launched)
        return fmt::format("At risk, so not launched: {}; {}.", unlaunchedSize(judgement), rule);
    if (judgement.reason == Reason::PileUp && exposure.measured >= judgement.watchdog.margin())
        return fmt::format("At risk: {}queued work piles up to {}; {}.", work.heldByGuard ? "without the guard, " : "",
                           figuresOf(judgement, work), rule);
    if (exposure.basis == Basis::Predicted)
        return fmt::format("At risk: further on, {} reaches {}; {}.",
                           judgement.reason == Reason::PileUp ? "queued work" : oneLaunch(exposure),
                           figuresOf(judgement, work), rule);
    return fmt::format("At risk: {} {} {}; {}.", oneLaunch(exposure), work.slower > 1 ? "would take" : "ran for",
                       figuresOf(judgement, work), rule);
}

std::string rangeOf(const Estimate& time) {
    return time.high >= kUnbounded ? formatDuration(time.low) + " or more"
                                   : fmt::format("from {} to {}", formatDuration(time.low), formatDuration(time.high));
}

std::string_view wayOut(const Judgement& judgement) {
    const JudgedWork& work = judgement.work;
    if (work.longestLaunch.high < judgement.watchdog.margin())
        return "Wait for the GPU more often";
    // Items that run side by side take as long as one.
    if (work.items == 1 || 2 * work.oneItem >= judgement.watchdog.margin())
        return "Split the work inside an item";
    return judgement.exposure.time.expected > scaled(work.longestLaunch.expected, 1.5)
               ? "Halve the chunk, or wait twice as often,"
               : "Halve the chunk";
}

std::string windowsWords(const Assessment& windows, const JudgedWork& work) {
    switch (windows.reason) {
    case Reason::UnderMargin:
        return " Under Windows, this work would also be safe: its exposure is " + figuresOf(windows, work) + ".";
    case Reason::LongLaunch:
    case Reason::PileUp:
        return " Under Windows, this work would be at risk: its exposure is " + figuresOf(windows, work) + ".";
    case Reason::NearMargin:
        return fmt::format(" Under Windows it is too close to tell: its exposure is {}, and {}.",
                           rangeOf(windows.exposure.time), marginRule(windows.watchdog));
    default: return "";
    }
}

std::string mainWords(const Judgement& judgement) {
    switch (judgement.reason) {
    case Reason::UnderMargin: return safeWords(judgement);
    case Reason::NoWatchdog:
        return judgement.work.stretch ? "Safe where it was traced, unless Linux ran a watchdog there for a display."
                                      : "Safe here, because this GPU has no watchdog.";
    case Reason::LongLaunch:
    case Reason::PileUp: return riskWords(judgement);
    case Reason::Reset: return "At risk: the watchdog reset the GPU.";
    case Reason::NearMargin:
        return fmt::format("Cannot tell: the worst exposure is {}, and {}. {} to be clear of that line.",
                           rangeOf(judgement.exposure.time), marginRule(judgement.watchdog), wayOut(judgement));
    case Reason::NotLaunched:
        return fmt::format("Cannot tell, since it is too long to be launched: {}. Choose a smaller chunk.",
                           unlaunchedSize(judgement));
    case Reason::RecordsLost: return fmt::format("Cannot tell: {} records were lost.", formatCount(judgement.missing));
    case Reason::BrokeOff: return "Cannot tell: the run broke off, so part of the work was not seen.";
    case Reason::ClockStepped:
        return fmt::format("Cannot tell: a clock stepped, and {} launches could not be timed.",
                           formatCount(judgement.missing));
    case Reason::NothingFinished: return "Cannot tell: no launch has finished.";
    case Reason::NothingMeasured: return "Cannot tell: nothing was measured.";
    case Reason::Incomplete: break;
    }
    return "Cannot tell: " + judgement.obstacle + ".";
}

/// Two digits, and under the line itself.
std::string slowdownOf(double factor) {
    if (factor >= kMostSlowdown)
        return fmt::format("{:g}", kMostSlowdown);
    const double step = factor < 10 ? 0.1 : 1;
    return fmt::format("{:g}", (std::ceil(factor / step) - 1) * step);
}

std::string survivalOf(const JudgedWork& work) {
    constexpr double kWorthSaying = 1.11;
    if (work.survivedSlowdown.value_or(0) < kWorthSaying)
        return "";
    const std::string survives = " It would survive a card " + slowdownOf(*work.survivedSlowdown) + " times slower";
    if (*work.safeSlowdown < kWorthSaying)
        return survives + " than the one that ran it.";
    if (*work.safeSlowdown >= kMostSlowdown)
        return survives + " than the one that ran it, and still be safe.";
    return fmt::format("{} than the one that ran it, and keep the safe margin on one {} times slower.", survives,
                       slowdownOf(*work.safeSlowdown));
}

/// Where a small exposure leaves little room, it also says why.
std::string survivalWithReason(const Assessment& limited, const JudgedWork& work) {
    std::string words = survivalOf(work);
    const double slowdown = work.survivedSlowdown.value_or(kMostSlowdown);
    const Nanos inProportion = scaled(limited.exposure.time.expected, slowdown / work.slower);
    if (!words.empty() && slowdown < kMostSlowdown && 2 * inProportion < limited.watchdog.limit)
        words += " A slower card would fall behind the program, and work would pile up.";
    return words;
}

std::string unsteeredWords(const Assessment& unsteered, const JudgedWork& work) {
    if (unsteered.verdict != Verdict::AtRisk)
        return " Without steering, its exposure would be about " + figuresOf(unsteered, work) + ".";
    return fmt::format(" Without steering it would be at risk: {} about {}.",
                       unsteered.reason == Reason::PileUp ? "queued work would pile up to"
                                                          : oneLaunch(unsteered.exposure) + " would run for",
                       figuresOf(unsteered, work));
}

bool restsOnExposure(Reason reason) {
    return reason == Reason::UnderMargin || reason == Reason::LongLaunch || reason == Reason::PileUp ||
           reason == Reason::NearMargin;
}

} // namespace

std::string sentenceOf(const Judgement& judgement) {
    const JudgedWork& work = judgement.work;
    std::string sentence = mainWords(judgement);
    const bool speaksOfWindows =
        judgement.underWindows && (judgement.reason == Reason::NoWatchdog || judgement.reason == Reason::NotLaunched);
    const Assessment& limited = speaksOfWindows ? *judgement.underWindows : judgement;
    if (speaksOfWindows)
        sentence += windowsWords(limited, work);
    if (restsOnExposure(limited.reason))
        sentence += cardsOf(limited) + basisOf(limited.exposure, work) + survivalWithReason(limited, work);
    if (limited.reason == Reason::PileUp && work.pileOfOnePass)
        sentence += fmt::format(" The run went through the job again and again with no wait between. A program that "
                                "waits at the job's end queues {}.",
                                formatDuration(*work.pileOfOnePass));
    if (judgement.unsteered)
        sentence += unsteeredWords(*judgement.unsteered, work);
    if (work.stretch)
        sentence += fmt::format(" This speaks only for the {} that the trace covers.", formatDuration(*work.stretch));
    if (work.graphRun < work.graphAsked)
        sentence +=
            fmt::format(" The guard shortened each graph from {} launches to {}, and the launch timings are for that.",
                        work.graphAsked, work.graphRun);
    return sentence;
}

std::string_view headingOf(Verdict verdict, bool withCaveat) {
    if (verdict == Verdict::Safe)
        return withCaveat ? "Safe, with a warning" : "Safe";
    return verdict == Verdict::AtRisk ? "At risk" : "Cannot tell";
}

std::string describe(const Told& told) {
    return fmt::format("This verdict is a corrected one. When the file was recorded, it was \"{}\": {}",
                       nameOf(told.verdict), told.sentence);
}

std::string formatShare(double share) {
    if (share < 0.001)
        return "under 0.1%";
    return share < 0.1 ? fmt::format("{:.1f}%", std::floor(1000 * share) / 10)
                       : fmt::format("{:.0f}%", std::floor(100 * share));
}

} // namespace qs
