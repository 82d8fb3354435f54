#include "core/engine/sizing/job_survey.hpp"

#include "core/engine/sizing/scout.hpp"

namespace qs {
namespace {

constexpr Nanos kSweepTime = 3s;
constexpr Nanos kRefiningTime = 1s;
/// The clock is read this often, which is too dear to do for each part.
constexpr Nanos kBatchTime = 50ms;

class JobSurveyor {
public:
    JobSurveyor(Gpu& gpu, Work& work, const Budget& budget)
        : gpu_(gpu), work_(work), total_(work.traits.totalItems), longestItem_(budget.ceilingFor(kUnbounded)),
          prober_(gpu, work, budget), scouting_(scout(prober_, work, budget)), rough_(scouting_.roughShape(total_)),
          size_(scouting_.gaveUp ? PartSize{} : findPartSize(prober_, work, budget, scouting_)),
          oneItem_(scouting_.oneItem) {}

    JobCosts run() {
        if (scouting_.gaveUp) {
            parts_ = scouting_.samples;
        } else {
            prober_.warmUp();
            sweep();
            refine();
        }
        const double megahertz = std::ranges::max(parts_, {}, &TimedPart::megahertz).megahertz;
        JobCosts costs = costsFrom(atClock(megahertz), rough_, total_);
        costs.part = size_;
        costs.oneItem = oneItem_;
        costs.brokenOff = mustStop();
        costs.shortestLaunch = scouting_.shortestLaunch;
        costs.megahertz = megahertz;
        return costs;
    }

private:
    [[nodiscard]] bool mustStop() const { return oneItem_ >= longestItem_; }

    /// Parts that a clock drop slowed would pass for costly items.
    [[nodiscard]] std::vector<TimedPart> atClock(double megahertz) const {
        const Sensors& sensors = gpu_.sensors();
        std::vector<TimedPart> parts = parts_;
        for (TimedPart& part : parts)
            part.time =
                std::max<Nanos>(scaled(part.time, sensors.dropFrom(part.megahertz) / sensors.dropFrom(megahertz)), 1ns);
        return parts;
    }

    /// One that would pass the job's end is moved back, since a remnant would not fill the card.
    TimedPart launch(std::uint64_t first, std::uint64_t count) {
        first = work_.place(first, count);
        const Nanos time = count > work_.largestLaunched ? prober_.tryNewSize(first, count, 2 * size_.time)
                                                         : prober_.repeat(first, count);
        if (count == 1)
            oneItem_ = std::max(oneItem_, time);
        return {first, count, time};
    }

    [[nodiscard]] std::uint64_t inWholeWaves(double items) const {
        const auto count = static_cast<std::uint64_t>(std::clamp(items, 1.0, static_cast<double>(total_)));
        const std::uint64_t wave = work_.waveItems();
        return count > wave && count != size_.items ? count / wave * wave : count;
    }

    /// A part that met a peak is timed again at half its size, unless that turns out to be no shorter.
    TimedPart timePart(std::uint64_t first, std::uint64_t count) {
        constexpr double kShorter = 0.7;
        TimedPart part = launch(first, count);
        while (part.count > 1 && part.time > 2 * size_.time && !shrinkingIsNoUse_) {
            const TimedPart smaller = launch(first, inWholeWaves(static_cast<double>(part.count) / 2));
            shrinkingIsNoUse_ = smaller.time > scaled(part.time, kShorter) && smaller.time < longestItem_;
            part = shrinkingIsNoUse_ ? part : smaller;
        }
        shrinkingIsNoUse_ &= part.time > 2 * size_.time;
        return part;
    }

    /// The size that should take a part's usual time at `first`, even if the cost rises there as the scouts suggest.
    [[nodiscard]] std::uint64_t countAfter(const TimedPart& last, std::uint64_t first) const {
        constexpr std::uint64_t kFewestParts = 32;
        const double fits = static_cast<double>(last.count) * ratio(size_.time, last.time);
        if (shrinkingIsNoUse_)
            return last.count;
        // Too small a launch is no shorter, so only a larger one can show that a peak is over.
        if (last.count < size_.items)
            return last.time < size_.time * 5 / 4 ? std::min(2 * last.count, size_.items) : last.count;
        const std::uint64_t largest = std::min(2 * work_.largestLaunched, total_ / kFewestParts);
        const double dearest =
            std::max(scouting_.costsAround(first).second, scouting_.costsAround(first + largest).second);
        const double rise = std::max(1.0, dearest / scouting_.costsAround(last.first).first);
        return std::max(inWholeWaves(std::min(fits / rise, static_cast<double>(largest))), size_.items);
    }

    /// Leaves a gap where the time that is left will not do for the rest, but never passes a place that was scouted.
    [[nodiscard]] std::uint64_t firstAfter(const TimedPart& last, Nanos left) {
        const Nanos rest =
            scaled(last.time, rough_.work(last.end(), total_ - last.end()) / rough_.work(last.first, last.count));
        // Seeing all of it is worth a little longer.
        if (rest < left + kSweepTime / 5 && !leftGap_)
            return last.end();
        leftGap_ = true;
        const double gap = static_cast<double>(last.count) * (ratio(rest, std::max<Nanos>(left, 1us)) - 1);
        const auto scouted = std::ranges::lower_bound(scouting_.samples, last.end(), {}, &TimedPart::first);
        const std::uint64_t furthest = scouted == scouting_.samples.end() ? last.end() : scouted->first;
        return last.end() +
               static_cast<std::uint64_t>(std::clamp(gap, 0.0, static_cast<double>(furthest - last.end())));
    }

    void keep(std::vector<TimedPart>& timed, double megahertz) {
        for (TimedPart& part : timed) {
            part.megahertz = megahertz;
            parts_.insert(std::ranges::upper_bound(parts_, part.first, {}, &TimedPart::first), part);
            spent_ += part.time;
        }
    }

    void sweep() {
        std::optional<TimedPart> reached;
        const auto unfinished = [&](const std::optional<TimedPart>& last) {
            return !mustStop() && (!last || last->end() < total_);
        };
        while (unfinished(reached)) {
            std::vector<TimedPart> batch;
            const double megahertz = prober_.atSteadyClock([&] {
                if (mustStop())
                    return;
                batch.clear();
                std::optional<TimedPart> last = reached;
                for (Nanos took{}; took < kBatchTime && unfinished(last); took += last->time) {
                    const std::uint64_t first = last ? firstAfter(*last, kSweepTime - spent_ - took) : 0;
                    last = batch.emplace_back(timePart(first, last ? countAfter(*last, first) : size_.items));
                }
            });
            keep(batch, megahertz);
            reached = batch.back();
        }
    }

    /// Where the next part tells most, if anywhere. A part that stands out may hold only the edge of a peak, so the
    /// items right beside it come first. Then comes the middle of the gap whose ends differ most.
    [[nodiscard]] std::optional<TimedPart> mostDoubtful() const {
        constexpr double kStandsOut = 1.015;
        constexpr double kDiffers = 1.2;
        const std::vector<TimedPart> parts = atClock(parts_.front().megahertz);
        const auto standingOut = [&](std::size_t index) {
            const TimedPart& before = parts[index > 0 ? index - 1 : 1];
            const TimedPart& after = parts[index + 1 < parts.size() ? index + 1 : index - 1];
            const bool alone = (index == 0 || before.end() < parts[index].first) &&
                               (index + 1 == parts.size() || parts[index].end() < after.first);
            return alone ? 2 * parts[index].nanosPerItem() / (before.nanosPerItem() + after.nanosPerItem()) : 0;
        };

        std::optional<TimedPart> next;
        std::pair<double, double> most{kStandsOut, 0};
        for (std::size_t index = 0; index + 1 < parts.size(); ++index) {
            const TimedPart& left = parts[index];
            const TimedPart& right = parts[index + 1];
            if (left.end() >= right.first)
                continue;
            const std::uint64_t gap = right.first - left.end();
            const std::uint64_t count = std::min(left.count, right.count);
            const auto [cheap, dear] = std::minmax({left.nanosPerItem(), right.nanosPerItem()});
            const double atStake = dear > kDiffers * cheap ? (dear - cheap) * static_cast<double>(gap) : 0;
            const std::pair doubt{std::max({standingOut(index), standingOut(index + 1), kStandsOut}), atStake};
            if (doubt <= most)
                continue;
            most = doubt;
            next = TimedPart{.first = left.end() + (gap - std::min(gap, count)) / 2, .count = count};
            if (doubt.first > kStandsOut)
                next = standingOut(index) > standingOut(index + 1) ? left : right;
        }
        return next;
    }

    void refine() {
        const Nanos until = spent_ + kRefiningTime;
        while (spent_ < until && !mustStop()) {
            const std::optional<TimedPart> doubtful = mostDoubtful();
            if (!doubtful)
                return;
            std::vector<TimedPart> timed;
            const double megahertz = prober_.atSteadyClock([&] {
                if (!mustStop())
                    timed = doubtful->time == 0ns ? std::vector{launch(doubtful->first, doubtful->count)}
                                                  : timeBeside(*doubtful);
            });
            keep(timed, megahertz);
        }
    }

    std::vector<TimedPart> timeBeside(const TimedPart& part) {
        std::vector<TimedPart> timed;
        if (part.first > 0)
            timed.push_back(launch(part.first - std::min(part.first, part.count), part.count));
        if (part.end() < total_ && !mustStop())
            timed.push_back(launch(part.end(), part.count));
        return timed;
    }

    Gpu& gpu_;
    Work& work_;
    std::uint64_t total_;
    Nanos longestItem_; ///< A single item that takes this long ends the survey: no size can be safe.
    Prober prober_;
    Scouting scouting_;
    CostShape rough_;
    PartSize size_;
    Nanos oneItem_;
    std::vector<TimedPart> parts_;
    Nanos spent_{};
    bool shrinkingIsNoUse_ = false;
    bool leftGap_ = false;
};

} // namespace

JobCosts surveyJob(Gpu& gpu, Work& work, const Budget& budget) {
    constexpr double kUnderfilled = 0.9;
    constexpr double kRecovered = 1.25;
    JobCosts costs = JobSurveyor(gpu, work, budget).run();
    // A clock drop can keep the parts too small to fill the card, and then their sum says little.
    const bool spoiled = costs.part.efficiency < kUnderfilled && costs.megahertz > kRecovered * costs.part.megahertz;
    return spoiled && !costs.brokenOff ? JobSurveyor(gpu, work, budget).run() : std::move(costs);
}

} // namespace qs
