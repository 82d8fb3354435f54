#include "core/tune/tune.hpp"

#include "core/analysis/spread.hpp"
#include "core/analysis/verdict.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/quantity.hpp"
#include "core/settings/setting_table.hpp"
#include "core/sync/sync_mode.hpp"
#include "core/tune/advice_text.hpp"

#include <QElapsedTimer>

#include <fmt/core.h>

#include <bit>

namespace qs {
namespace {

constexpr Nanos kTrialTime = 200ms;
constexpr Nanos kShortestChunk = 50us;
constexpr Nanos kLongestTried = 80ms;

class Tuner {
public:
    Tuner(Lab& lab, const Settings& base, Goal goal, Extent extent) : lab_(lab), goal_(goal), extent_(extent) {
        base_.workload = base.workload;
        base_.kernel = base.kernel;
        base_.memory = base.memory;
        base_.limit = base.limit;
        base_.sync = "event";
        clock_.start();
        const Watchdog own = lab.machine().watchdog.loweredTo(base.limit);
        oneAtATime_ = own.limit && !base.kernel.empty();
        watchdog_ = own.orWindows();
        safe_ = safeExposure(watchdog_).value();
        advisable_ = safe_ / watchdog_.headroom();
    }

    Report run() {
        report_.id = "tune";
        report_.title = fmt::format("Tune, for the goal \"{}\"", nameOf(goal_));
        lab_.progress(0, "Ramping up");
        const Trial first = lab_.measure(withChanges(base_, "chunk=1ms launches=1"));
        calibration_ = first.segment.plan;
        if (!first.refused())
            sweepChunks();
        const Candidate* chunk = chooseChunk(chunks_, goal_);
        chunk != nullptr ? advise(*chunk) : explainWhyNot(first);
        tabulate();
        return std::move(report_);
    }

private:
    [[nodiscard]] Nanos timeFor(std::uint64_t items) const {
        return scaled(calibration_.predicted, static_cast<double>(items) / static_cast<double>(calibration_.items));
    }
    /// On a slow PC the optional trials give way, so that the whole stays under 20 s.
    [[nodiscard]] bool hasTimeUntil(Nanos time) const {
        return extent_ == Extent::Full && Nanos(clock_.nsecsElapsed()) < time;
    }

    /// Two groups in flight, each long enough that waking up for it costs little CPU.
    [[nodiscard]] Settings pipelined(std::uint64_t items) const {
        Settings settings = base_;
        if (!oneAtATime_) {
            const Nanos group = std::min<Nanos>(
                12ms, scaled(advisable_ / 5, ratio(calibration_.predicted, calibration_.predictedWorst)));
            settings.syncEvery = std::bit_floor(static_cast<std::uint64_t>(
                std::clamp<std::int64_t>(group / std::max<Nanos>(timeFor(items), 1us), 1, 128)));
            settings.ahead = 1;
        }
        return sampling(settings, calibration_, items, kTrialTime);
    }

    /// A single item has no smaller size to give way to, so it needs no headroom.
    [[nodiscard]] bool isAdvisable(const Candidate& candidate) const {
        return candidate.exposure < (candidate.items == 1 ? safe_ : advisable_);
    }

    /// Returns false if the guard refused it.
    bool measure(Candidate& candidate) {
        const Trial trial = lab_.measure(candidate.settings);
        candidate.items = trial.segment.plan.items;
        candidate.worstChunk = std::max(candidate.worstChunk, worstChunkOf(trial.segment));
        candidate.exposure = std::max(candidate.exposure, worstExposureOf(trial.segment, watchdog_));
        candidate.safe = isAdvisable(candidate) && !trial.refused();
        if (trial.refused() || trial.disturbed) {
            candidate.chunk = candidate.chunk > 0ns ? candidate.chunk : trial.segment.plan.predicted;
            return !trial.refused();
        }
        if (trial.throughput() > candidate.throughput())
            candidate.chunk = meanChunkOf(trial);
        candidate.throughputs.push_back(trial.throughput());
        if (trial.figures().cpuPercent)
            candidate.cpuPercents.push_back(*trial.figures().cpuPercent);
        return true;
    }

    void sweepChunks() {
        // Powers of two, so that every run tries the same sizes.
        std::uint64_t items = std::bit_floor(calibration_.items);
        while (items > 1 && timeFor(items / 2) >= kShortestChunk)
            items /= 2;
        for (;; items *= 2) {
            lab_.progress(std::min(0.4, static_cast<double>(chunks_.size()) / 28),
                          "Chunks of " + formatItems(items, calibration_.itemName));
            Candidate& candidate = chunks_.emplace_back();
            candidate.settings = pipelined(items);
            const bool ran = measure(candidate);
            const bool wholeJob = !base_.kernel.empty() && items >= calibration_.totalItems;
            if (!ran || wholeJob || 2 * candidate.chunk > kLongestTried ||
                (2 * candidate.exposure > advisable_ && candidate.settings.syncEvery == 1U))
                break;
        }
        for (std::size_t index = 0; index < chunks_.size() && hasTimeUntil(10s); ++index) {
            lab_.progress(0.4 + 0.3 * static_cast<double>(index) / static_cast<double>(chunks_.size()),
                          "Each chunk again");
            if (chunks_[index].safe)
                measure(chunks_[index]);
        }
        // Time per item only falls with size, so a slow spell seen at one size could come at any smaller one.
        for (std::size_t index = chunks_.size() - 1; index > 0; --index)
            allowFor(chunks_[index], chunks_[index - 1]);
    }

    void allowFor(const Candidate& larger, Candidate& smaller) const {
        const Nanos implied =
            scaled(larger.worstChunk, static_cast<double>(smaller.items) / static_cast<double>(larger.items));
        if (larger.throughputs.empty() || implied <= smaller.worstChunk)
            return;
        smaller.exposure = scaled(smaller.exposure, ratio(implied, smaller.worstChunk));
        smaller.worstChunk = implied;
        smaller.safe &= isAdvisable(smaller);
    }

    void sweepWaits(const Candidate& chunk) {
        waits_ = {chunk};
        std::vector<std::string> changes;
        for (const SyncMode* mode : syncModes())
            if (mode != &kAutoSync && mode != &kEventSync)
                changes.push_back(fmt::format("sync={}", mode->name));
        if (!oneAtATime_)
            changes.insert(changes.end(), {"ahead=0", "sync=predictive ahead=0", "sync=spin sync_every=1 ahead=0",
                                           "sync=blocking sync_every=1 ahead=0",
                                           fmt::format("sync_every={}", 2 * chunk.settings.syncEvery.value())});
        for (std::size_t index = 0; index < changes.size() && hasTimeUntil(15s); ++index) {
            lab_.progress(0.7 + 0.2 * static_cast<double>(index) / static_cast<double>(changes.size()),
                          "Ways of waiting");
            Candidate& candidate = waits_.emplace_back();
            candidate.settings = withChanges(chunk.settings, changes[index]);
            measure(candidate);
        }
    }

    void advise(const Candidate& chunk) {
        sweepWaits(chunk);
        const Candidate& chosen = chooseWait(waits_, goal_);
        lab_.progress(0.9, "Verifying");
        const Trial proof =
            lab_.measure(sampling(chosen.settings, calibration_, chosen.items, extent_ == Extent::Full ? 1s : 400ms));
        report_.focus = proof.focus;
        Advice advice = adviceFrom(proof, watchdog_);
        // All of these ran the same size, so a slow spell in any of them counts.
        for (const Candidate& tried : waits_)
            advice.worstChunk = std::max(advice.worstChunk, tried.worstChunk);
        advice.exposure = std::max({advice.exposure, chosen.exposure, advice.worstChunk});
        if (proof.refused() || advice.exposure >= safe_) {
            report_.verdict = Verdict::AtRisk;
            report_.sentence = fmt::format("No advice: the best setting of the sweep reached {} of exposure when it "
                                           "was verified, so this GPU's speed is not "
                                           "steady. Use the pacer, which follows it, or tune again.",
                                           formatDuration(advice.exposure));
            return;
        }
        double best = 0;
        for (const auto* candidates : {&chunks_, &waits_})
            for (const Candidate& candidate : *candidates)
                best = std::max(best, candidate.throughput());
        advice.predictedPerSecond = chosen.throughput();
        advice.throughputCostPercent = 100 * (1 - chosen.throughput() / best);
        report_.verdict = Verdict::Safe;
        report_.sentence = adviceSentence(advice);
        report_.notes = adviceNotes(advice);
        if (oneAtATime_)
            report_.notes.emplace_back(
                "The guard runs your kernel one launch at a time, so keeping a second one queued was not tried.");
        if (!calibration_.watchdog.limit)
            report_.notes.emplace_back("This GPU has no watchdog, so the advice is judged against the 2 s of Windows.");
        if (watchdog_.battery)
            report_.notes.emplace_back("This PC has a battery, so the size leaves room for its clock to drop.");
        report_.advice = std::move(advice);
    }

    void explainWhyNot(const Trial& first) {
        const Trial single =
            first.refused() || calibration_.items == 1 ? first : lab_.measure(withChanges(base_, "chunk=1 launches=1"));
        const Nanos worst = worstChunkOf(single.segment);
        report_.focus = single.focus;
        report_.verdict = worst >= safe_ ? Verdict::AtRisk : Verdict::CannotTell;
        if (worst < std::min<Nanos>(safe_ / 2, 8ms) && !single.refused())
            report_.sentence = "No advice: every trial was disturbed or slowed down. Close other programs that use the "
                               "GPU, and tune again.";
        else
            report_.sentence = fmt::format("Chunking cannot fix this: a single one of the {} takes up to {}, which is "
                                           "too long {}. Split the work inside it.",
                                           calibration_.itemName, formatDuration(worst),
                                           worst >= safe_ / 2 || single.refused() ? "to run safely" : "for this goal");
    }

    [[nodiscard]] const char* noteOn(const Candidate& candidate) const {
        if (candidate.safe)
            return "";
        if (candidate.exposure >= safe_)
            return "not safe";
        return isAdvisable(candidate) ? "too long for the guard to launch" : "no room for a clock drop";
    }

    void tabulate() {
        report_.labelTitle = "Setting";
        report_.columns = {{"throughput", "Throughput", Unit::PerSecond, true},
                           {"cpu", "CPU", Unit::Percent, true},
                           {"exposure", "Worst exposure", Unit::Micros, true},
                           {"chunk", "Mean chunk", Unit::Micros},
                           {"items", "Items", Unit::Count}};
        const auto add = [&](const Candidate& candidate, bool onChart) {
            const Settings& settings = candidate.settings;
            const std::optional<Advice>& advice = report_.advice;
            const bool advised = advice && advice->items == candidate.items && advice->sync == settings.sync &&
                                 advice->syncEvery == settings.syncEvery && advice->ahead == settings.ahead;
            report_.rows.push_back({"",
                                    fmt::format("{}, {}, every {}, ahead {}", formatDuration(candidate.chunk),
                                                settings.sync, settings.syncEvery.value(), settings.ahead),
                                    {{spreadOf(candidate.throughputs)},
                                     {spreadOf(candidate.cpuPercents)},
                                     {spreadOf({toMicros(candidate.exposure)})},
                                     {spreadOf({toMicros(candidate.chunk)})},
                                     {spreadOf({static_cast<double>(candidate.items)})}},
                                    advised ? "advised" : noteOn(candidate),
                                    onChart ? std::optional(toMicros(candidate.chunk)) : std::nullopt});
        };
        for (const Candidate& candidate : chunks_)
            add(candidate, true);
        for (std::size_t index = 1; index < waits_.size(); ++index)
            add(waits_[index], false);
    }

    static Nanos meanChunkOf(const Trial& trial) { return adviceFrom(trial, {}).chunk; }

    Lab& lab_;
    Goal goal_;
    Extent extent_;
    Settings base_;
    Watchdog watchdog_;
    Nanos safe_{};
    Nanos advisable_{};
    bool oneAtATime_ = false;
    QElapsedTimer clock_;
    SegmentPlan calibration_;
    std::vector<Candidate> chunks_;
    std::vector<Candidate> waits_;
    Report report_;
};

} // namespace

Settings sampling(Settings settings, const SegmentPlan& calibration, std::uint64_t items, Nanos time) {
    const double chunks =
        ratio(time, calibration.predicted) * static_cast<double>(calibration.items) / static_cast<double>(items);
    auto launches = static_cast<std::uint64_t>(std::clamp(chunks, 4.0, 20000.0));
    // Whole laps where the range is short, so that every trial does the same work.
    if (const std::uint64_t lap = calibration.chunksInJob(items); launches * 2 >= lap)
        launches = std::max<std::uint64_t>((launches + lap / 2) / lap, 1) * lap;
    settings.chunk = items;
    settings.launches = launches;
    settings.variant = Variant::Spread;
    return settings;
}

Advice adviceFrom(const Trial& trial, const Watchdog& watchdog) {
    const SegmentPlan& plan = trial.segment.plan;
    const double work = trial.segment.close->workDone;
    return {plan.work,
            plan.timing == Timing::Stamps,
            plan.items,
            plan.itemName,
            work > 0 ? scaled(trial.figures().gpuBusy, static_cast<double>(plan.items) / work) : plan.predicted,
            worstChunkOf(trial.segment),
            plan.settings.sync,
            plan.settings.syncEvery.value_or(1),
            plan.settings.ahead,
            worstExposureOf(trial.segment, watchdog),
            watchdog.limit.value_or(kWindowsLimit),
            trial.figures().cpuPercent.value_or(-1),
            0,
            0,
            work > 0 ? trial.throughput() : 0};
}

Report tune(Lab& lab, const Settings& base, Goal goal, Extent extent) {
    Report report = Tuner(lab, base, goal, extent).run();
    lab.publish(report);
    return report;
}

} // namespace qs
