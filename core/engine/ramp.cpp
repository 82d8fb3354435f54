#include "core/engine/ramp.hpp"

#include "core/model/segment.hpp"
#include "core/model/text_form.hpp"

namespace qs {
namespace {

constexpr std::uint64_t kGrowth = 4;

struct Interrupted {};
struct DeadlinePassed {};

struct Probe {
    std::uint64_t items = 0;
    CostModel model;
    Nanos time{}; ///< For a chunk of this size at mean cost.
};

std::uint64_t wholeItems(double items) {
    return static_cast<std::uint64_t>(std::clamp(std::round(items), 1.0, static_cast<double>(kMostItems)));
}

class Ramp {
public:
    Ramp(Gpu& gpu, const LoadedWorkload& workload, Budget budget)
        : gpu_(gpu), workload_(workload), budget_(budget), trusted_(std::min<Nanos>(5ms, budget.ceiling() / 8)),
          ledger_(gpu, 1, 4) {
        gpu.resetState();
    }

    ChunkSize findSize(const Chunk& chunk, Nanos warmUp) {
        // The first launch of a kernel also loads it.
        launchOnce(0, 1, std::nullopt);
        perLaunch_ = launchOnce(0, 1, 0ns);
        if (warmUp > 0ns)
            keepBusy(warmUp);
        const Nanos* time = std::get_if<Nanos>(&chunk);
        if (time == nullptr)
            return growTo(std::get<std::uint64_t>(chunk));
        return workload_.definition().itemsAreMicroseconds ? growTo(wholeItems(toMicros(*time))) : growTo(*time);
    }

private:
    void keepBusy(Nanos time) {
        const ChunkSize size = growTo(trusted_ / 4);
        for (const Nanos until = gpu_.host.now() + time; !size.refused && gpu_.host.now() < until;)
            launchOnce(0, size.items, 0ns);
        perLaunch_ = launchOnce(0, 1, 0ns);
    }

    ChunkSize growTo(std::uint64_t items) {
        for (Probe last = probe(1, {});; last = probe(std::min(items, last.items * kGrowth), last)) {
            if (last.items == items || settles(last, items))
                return verdictOn(items, last);
        }
    }

    ChunkSize growTo(Nanos target) {
        Probe below;
        Probe last = probe(1, {});
        while (last.time < target && last.items < kMostItems) {
            const std::uint64_t items = wholeItems(static_cast<double>(last.items) * ratio(target, last.time));
            if (settles(last, items))
                return verdictOn(items, last);
            below = last;
            last = probe(last.time >= trusted_ ? std::min(items, last.items * kGrowth) : last.items * kGrowth, last);
        }
        return below.items == 0 ? verdictOn(1, last) : narrowDown(target, below, last);
    }

    /// Time is a staircase in the size, so a short target is bracketed instead of extrapolated.
    ChunkSize narrowDown(Nanos target, Probe below, Probe above) {
        const auto miss = [&](const Probe& tried) { return std::chrono::abs(tried.time - target); };
        for (int round = 0;
             round < 5 && std::min(miss(below), miss(above)) > target / 50 && above.items > below.items + 1; ++round) {
            const double part = ratio(target - below.time, above.time - below.time);
            const Probe between =
                probe(below.items + wholeItems(part * static_cast<double>(above.items - below.items - 1)), above);
            (between.time < target ? below : above) = between;
        }
        const Probe& best = miss(below) < miss(above) ? below : above;
        return verdictOn(best.items, best);
    }

    /// Whether `last` is a good enough basis for launching `items`, or for refusing them.
    [[nodiscard]] bool settles(const Probe& last, std::uint64_t items) const {
        if (boundFor(std::min(items, last.items * kGrowth), last) > budget_.ceiling())
            return true;
        return last.time >= trusted_ &&
               (items <= last.items * kGrowth || worstOf(items, last) > budget_.ceiling() * 5 / 4);
    }

    [[nodiscard]] ChunkSize verdictOn(std::uint64_t items, const Probe& basis) const {
        // Far above its basis a size is settled only by refusing it.
        return {items, basis.model, worstOf(items, basis) > budget_.ceiling() || items > basis.items * kGrowth};
    }

    [[nodiscard]] Nanos worstOf(std::uint64_t items, const Probe& basis) const {
        return basis.model.predict(workload_.shape().worstWork(items));
    }

    /// An upper bound, since time per item only falls as a launch grows.
    [[nodiscard]] Nanos boundFor(std::uint64_t items, const Probe& basis) const {
        return scaled(worstOf(basis.items, basis),
                      std::max(1.0, static_cast<double>(items) / static_cast<double>(basis.items)));
    }

    /// Probes where the items cost most, so that an error in the shape cannot hide the worst chunk.
    Probe probe(std::uint64_t items, const Probe& basis) {
        const std::uint64_t first = workload_.shape().costliestFirst(items);
        const Nanos bound = basis.items == 0 ? 0ns : boundFor(items, basis);
        Nanos time = launchOnce(first, items, bound);
        // A short launch is cheap to repeat, and another program's time slice would otherwise end the ramp early.
        if (time < 2 * trusted_)
            time = std::min(time, launchOnce(first, items, 0ns));
        const CostModel model(perLaunch_, workload_.shape().work(first, items), std::max<Nanos>(time, 1ns));
        return {items, model, std::max<Nanos>(model.predict(static_cast<double>(items)), 1ns)};
    }

    Nanos launchOnce(std::uint64_t first, std::uint64_t items, std::optional<Nanos> predicted) {
        announce(items, predicted);
        if (gpu_.inbox.hasMail())
            throw Interrupted{};
        LaunchArgs args = gpu_.baseArgs();
        ledger_.addTo(args, 0);
        args.first = first;
        args.count = items;
        args.flags = PublishOwn;
        ledger_.open(0, {}, budget_.deadline(gpu_.mailbox()));
        workload_.launch(gpu_.streams(1).front(), args);
        gpu_.synchronize();

        const Ledger::Stamps stamps = ledger_.stamps(0, launches_++);
        if (gpu_.inbox.hasMail())
            throw Interrupted{};
        if (stamps.status == LaunchStatus::Cut)
            throw DeadlinePassed{};
        if (stamps.status != LaunchStatus::Done)
            throw WrongOutput("A kernel ended without stamping its time, so the GPU did not really run it.");
        return std::max<Nanos>(stamps.end - stamps.start, 0ns);
    }

    void announce(std::uint64_t items, std::optional<Nanos> predicted) {
        if (predicted != 0ns)
            gpu_.records.writeText(RecordType::Attempt, toText(Attempt{std::string(workload_.definition().name), items,
                                                                       predicted, gpu_.host.now()}));
        // Syncing a disk at each of twenty steps would make the sliders lag, and a step this short harms nothing
        // even at a thirtieth of the speed.
        if (budget_.guarded() && (!predicted || *predicted > budget_.ceiling() / 30))
            gpu_.awaitDisk();
    }

    Gpu& gpu_;
    const LoadedWorkload& workload_;
    Budget budget_;
    Nanos trusted_; ///< A launch this long fills the card, so larger ones scale from it.
    Ledger ledger_;
    Nanos perLaunch_{};
    std::uint64_t launches_ = 0;
};

} // namespace

std::optional<ChunkSize> rampUp(Gpu& gpu, const LoadedWorkload& workload, const Chunk& chunk, Budget budget,
                                Nanos warmUp) {
    constexpr int kTries = 5;
    for (int attempt = 0; attempt < kTries; ++attempt) {
        try {
            return Ramp(gpu, workload, budget).findSize(chunk, warmUp);
        } catch (const Interrupted&) {
            return std::nullopt;
        } catch (const DeadlinePassed&) {
            continue;
        }
    }
    throw Error("Even small launches keep running past half the watchdog's limit, so nothing can be measured safely. "
                "Close other programs that use the GPU.",
                ExitCode::Refused);
}

} // namespace qs
