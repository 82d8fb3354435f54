#include "core/analysis/findings/advice_text.hpp"
#include "core/analysis/findings/rules.hpp"
#include "core/analysis/findings/site_words.hpp"

namespace qs {
namespace {

struct Entry {
    std::string_view id;
    std::string_view title;
    Rule* rule;
    /// The guard's waits change queueing and waiting, so most rules say nothing of a segment that has any.
    bool holdsDespiteGuard = false;
    bool isAboutIdling = false;
};

constexpr std::array kRules{
    Entry{"stalled-launch", "One launch stalled", stalledLaunch, true},
    Entry{"near-timeout", "A launch is too long", nearTimeout, true},
    Entry{"over-chunk", "A launch outlasted the chunk", overChunk, true},
    Entry{"long-block", "One block outlasts the chunk", longBlock, true},
    Entry{"cannot-split", "One item is too long", cannotSplit, true},
    Entry{"batch-exposure", "Too much work is queued", batchExposure, true},
    Entry{"desktop-lag", "The desktop lags", desktopLag, true},
    Entry{"cost-growing", "The cost keeps rising", costGrowing, true},
    Entry{"throttled", "The GPU was throttled", throttled, true},
    Entry{"launch-blocking-set", "Every launch waits", launchBlockingSet, true},
    Entry{"held-in-driver", "Launches are held up", heldInDriver},
    Entry{"queue-full", "The launch queue is full", queueFull},
    Entry{"spinning-on-full-queue", "A full queue burns a core", spinningOnFullQueue},
    Entry{"spinning-wait", "A wait burns a core", spinningWait},
    Entry{"hidden-wait", "A call hides a wait", hiddenWait},
    Entry{"polling", "A polling loop burns a core", polling},
    Entry{"copy-bound", "Copies set the pace", copyBound},
    Entry{"wake-up-cost", "Waking up costs speed", wakeUpCost, false, true},
    Entry{"launch-bound", "Launch calls set the pace", launchBound, false, true},
    Entry{"gpu-starved", "The GPU waits for the host", gpuStarved, false, true},
};

bool isToldToRest(const Segment& segment) {
    return segment.plan.settings.steering.value_or(Steering()).sharePercent < Steering::kWholeShare;
}

Finding findingFrom(std::string_view id, Observation seen, std::size_t index, const std::optional<Advice>& advice) {
    if (seen.cure == Cure::Setting && advice)
        return {id, std::move(seen.text), adviceSentence(*advice), seen.evidence, adviceCode(*advice), index};
    return {id, std::move(seen.text), std::move(seen.remedy), seen.evidence, std::move(seen.fix), index, seen.site};
}

} // namespace

std::vector<Finding> findingsOf(const Run& run, std::optional<std::size_t> onlySegment,
                                const std::optional<Advice>& advice) {
    const std::size_t end = std::min(run.segments.size(), onlySegment ? *onlySegment + 1 : run.segments.size());
    std::vector<Finding> findings;
    for (const Entry& entry : kRules) {
        for (std::size_t index = onlySegment.value_or(0); index < end; ++index) {
            const Segment& segment = run.segments[index];
            if ((!entry.holdsDespiteGuard && segment.figures.guardWaits.count > 0) ||
                (entry.isAboutIdling && isToldToRest(segment)))
                continue;
            if (auto seen = entry.rule({run, segment})) {
                const bool sameWork = advice && advice->work == segment.plan.work;
                findings.push_back(findingFrom(entry.id, std::move(*seen), index, sameWork ? advice : std::nullopt));
                findings.back().place = siteWords(run, segment, findings.back().site);
                break;
            }
        }
    }
    return findings;
}

std::string_view Finding::title() const {
    return std::ranges::find(kRules, id, &Entry::id)->title;
}

std::vector<std::string_view> findingIds() {
    std::vector<std::string_view> ids;
    for (const Entry& entry : kRules)
        ids.push_back(entry.id);
    return ids;
}

} // namespace qs
