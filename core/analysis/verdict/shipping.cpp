#include "core/analysis/verdict/shipping.hpp"

#include <bit>

namespace qs {

std::uint64_t launchesPerGroup(Nanos meanChunk, Nanos worstChunk, const Watchdog& watchdog) {
    constexpr Nanos kLongEnough = 12ms;
    constexpr double kLargestGroup = 128;
    // Two groups, and some room.
    const double fitting = ratio(advisableExposure(watchdog) / 3, std::max<Nanos>(worstChunk, 1us));
    const double launches = std::min(fitting, ratio(kLongEnough, std::max<Nanos>(meanChunk, 1us)));
    return std::bit_floor(static_cast<std::uint64_t>(std::clamp(launches, 1.0, kLargestGroup)));
}

Nanos meanChunkOf(const Segment& segment) {
    const double work = segment.close ? segment.close->workDone : 0;
    return work > 0 ? scaled(segment.figures.gpuBusy, static_cast<double>(segment.plan.items) / work)
                    : segment.plan.predicted;
}

std::optional<Advice> provenAdvice(const Run& run, std::size_t index) {
    const Segment& segment = run.segments[index];
    const SegmentPlan& plan = segment.plan;
    const Settings& settings = plan.settings;
    const Judgement judgement = judgeForShipping(run, index);
    const bool plainLoop = settings.syncEvery && settings.pause == 0ns && !settings.adaptive();
    if (!plan.prediction || !plainLoop || !judgement.work.launched || judgement.verdict != Verdict::Safe)
        return std::nullopt;
    // A run that ended before its first wait was judged only for the launches that it made.
    if (judgement.work.builtIn && plan.prediction->inFlight < *settings.syncEvery * (settings.ahead + 1))
        return std::nullopt;
    const double work = segment.close ? segment.close->workDone : 0;
    return Advice{.work = plan.work,
                  .builtIn = judgement.work.builtIn,
                  .items = plan.items,
                  .itemName = plan.itemName,
                  .chunk = meanChunkOf(segment),
                  .worstChunk = judgement.work.longestLaunch.expected,
                  .sync = enumNamed<SyncKind>(settings.sync).value_or(SyncKind::Auto),
                  .syncEvery = *settings.syncEvery,
                  .ahead = settings.ahead,
                  .exposure = judgement.exposure.time.expected,
                  .limit = judgement.watchdog.limit.value(),
                  .cpuPercent = segment.figures.cpuPercent.value_or(-1),
                  .verifiedPerSecond = work > 0 ? work / toSeconds(segment.span().length()) : 0};
}

Advice commonAdvice(const std::vector<Advice>& all) {
    const auto inFlight = [](const Advice& advice) { return advice.syncEvery * (advice.ahead + 1); };
    Advice common = std::ranges::min(all, {}, [&](const Advice& advice) {
        return std::pair{advice.items, inFlight(advice)};
    });
    // More launches of fewer items can take longer, so the count in flight must not rise on any PC either.
    if (const Advice fewest = std::ranges::min(all, {}, inFlight); inFlight(fewest) < inFlight(common)) {
        common.sync = fewest.sync;
        common.syncEvery = fewest.syncEvery;
        common.ahead = fewest.ahead;
    }
    return common;
}

} // namespace qs
