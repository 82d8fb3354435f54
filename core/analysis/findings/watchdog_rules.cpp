#include "core/analysis/figures/clock_drop.hpp"
#include "core/analysis/findings/kernel_cure.hpp"
#include "core/analysis/findings/rules.hpp"
#include "core/analysis/findings/site_words.hpp"
#include "core/analysis/findings/steering_words.hpp"
#include "core/analysis/verdict/exposure.hpp"
#include "core/analysis/verdict/steered_elsewhere.hpp"
#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

/// People notice a screen that stands still for this long.
constexpr Nanos kNoticeable = 100ms;
constexpr const char* kSplitInside = "Split the work inside one item.";
constexpr const char* kTuneFindsIt = "Tune finds a size that runs safely; the pacer finds one on every card.";

struct WorstLaunch {
    std::string kernel;
    Peak time;
    Nanos least{};
    std::uint64_t items = 0;
    bool measured = false;
    bool lowerBound = false; ///< The prediction is too loose to be given as a figure.
    Site site{};
    const KernelFigures* ofProgram = nullptr;

    [[nodiscard]] std::string words() const { return (lowerBound ? "at least " : "") + formatDuration(time.value); }
};

/// Its longest launch is far longer than others of that size, and the items do not explain it.
bool stalled(const Evidence& seen, const KernelFigures& kernel) {
    constexpr int kFarLonger = 20;
    const Nanos longest = kernel.time.longest.value;
    if (!kernel.usualTime || longest < kFarLonger * *kernel.usualTime ||
        longest < std::min(kNoticeable, seen.watchdog().margin()))
        return false;
    const std::optional<Prediction>& prediction = seen.segment.plan.prediction;
    if (!prediction)
        return true;
    const double drop = seen.segment.close ? seen.segment.close->clockDrop : 1;
    return prediction->widestGap == 0 && longest > scaled(prediction->chunk.high, 3 * drop);
}

/// Stalls are left out: they are another finding, with another cure.
WorstLaunch worstLaunch(const Evidence& seen) {
    const SegmentPlan& plan = seen.segment.plan;
    WorstLaunch worst{.kernel = plan.work, .time = {0ns, plan.begin}, .items = plan.items};
    bool anyStalled = false;
    const KernelFigures* longest = nullptr;
    for (const KernelFigures& kernel : seen.figures.kernels) {
        const bool stall = stalled(seen, kernel);
        anyStalled |= stall;
        const Nanos time =
            timeOnSlowerCard(seen.segment, kernel.kernel, stall ? *kernel.usualTime : kernel.time.longest.value);
        if (time <= worst.time.value)
            continue;
        longest = &kernel;
        worst = {.time = {time, kernel.time.longest.at},
                 .least = time,
                 .items = kernel.itemsInLongest,
                 .measured = plan.slower == 1,
                 .site = kernel.longestAt,
                 .ofProgram = plan.coverage.settings ? nullptr : &kernel};
    }
    // Labelling reads every kernel's name, which a short launch is not worth.
    if (longest != nullptr && worst.least >= std::min(kNoticeable, seen.watchdog().margin()))
        worst.kernel = kernelLabel(seen.run, seen.segment, longest->kernel);
    else
        worst.kernel = plan.work;
    const Exposure whole = longestLaunchOf(seen.segment);
    const bool loose = whole.time.high >= kUnbounded || whole.time.expected > 2 * whole.time.low;
    if (!anyStalled && whole.basis == Basis::Predicted && whole.time.expected > scaled(worst.time.value, 1.02))
        return {plan.work, {loose ? whole.time.low : whole.time.expected, whole.at}, whole.time.low, plan.items, false,
                loose};
    return worst;
}

std::string ofTheLimit(const Evidence& seen, Nanos time) {
    return fmt::format("{:.0f}% of the {}limit", 100 * ratio(time, seen.watchdog().limit.value()),
                       seen.segment.plan.watchdog.limit ? "" : "Windows ");
}

/// How long a single item takes, where that is known.
Nanos oneItemOf(const Evidence& seen, const WorstLaunch& worst) {
    const std::optional<Prediction>& prediction = seen.segment.plan.prediction;
    return std::max(worst.items == 1 ? worst.least : 0ns, prediction ? prediction->oneItem : 0ns);
}

/// A program's kernel gets a cure that fits it, in place of the general one.
Observation aboutWorstLaunch(Observation general, const Evidence& seen, const WorstLaunch& worst) {
    general.evidence = spanOf(worst.time);
    general.site = worst.site;
    if (worst.ofProgram != nullptr && isKeptToChunk(seen.run, seen.segment, *worst.ofProgram)) {
        general.remedy = "Steering splits it, so a smaller chunk makes its parts shorter.";
        general.fix.clear();
    } else if (worst.ofProgram != nullptr) {
        KernelCure cure = cureOfLongKernel(seen.run, seen.segment, *worst.ofProgram, worst.time.value);
        general.remedy = std::move(cure.remedy);
        general.fix = std::move(cure.code);
        if (const std::string forecast = forecastWords(seen.run, worst.ofProgram->kernel); !forecast.empty())
            general.text += " " + forecast;
    }
    return general;
}

Site siteOfPile(const Evidence& seen) {
    const std::vector<SlowerPile>& piles = seen.program().slowerPiles;
    const auto pile = std::ranges::lower_bound(piles, seen.segment.plan.slower, {}, &SlowerPile::factor);
    return seen.segment.plan.slower > 1 && pile != piles.end() ? pile->site : seen.program().pileAt;
}

} // namespace

std::optional<Observation> stalledLaunch(const Evidence& seen) {
    const auto kernel =
        std::ranges::find_if(seen.figures.kernels, [&](const KernelFigures& each) { return stalled(seen, each); });
    if (kernel == seen.figures.kernels.end())
        return std::nullopt;
    return Observation{
        .text = fmt::format("One of {} launches of {} with the same size ran for {}, where the others take {}.",
                            formatCount(kernel->fellows), kernelLabel(seen.run, seen.segment, kernel->kernel),
                            formatDuration(kernel->time.longest.value), formatDuration(*kernel->usualTime)),
        .remedy = "Splitting cures nothing: look for a loop that its data keeps going, a wait for another thread, or a "
                  "fault of the card or driver.",
        .evidence = spanOf(kernel->time.longest),
        .fix = seen.code(cures::kBoundedLoop),
        .site = kernel->longestAt};
}

std::optional<Observation> nearTimeout(const Evidence& seen) {
    const WorstLaunch worst = worstLaunch(seen);
    const Nanos margin = seen.watchdog().margin();
    if (worst.least < margin)
        return std::nullopt;
    const std::string shape = worst.ofProgram != nullptr && worst.items > 0
                                  ? ", on " + shapeWords(worst.ofProgram->shapeOfLongest, worst.items) + ","
                                  : "";
    const bool isOneItem = oneItemOf(seen, worst) >= margin;
    return aboutWorstLaunch(
        {.text = fmt::format("Kernel {}{} {} {}, {}.", worst.kernel, shape, worst.measured ? "ran" : "would run",
                             worst.words(), ofTheLimit(seen, worst.time.value)),
         .remedy = isOneItem ? kSplitInside : kTuneFindsIt,
         .fix = seen.code(isOneItem ? cures::kResumable : cures::kPacedLoop),
         .cure = isOneItem ? Cure::Other : Cure::Setting},
        seen, worst);
}

std::optional<Observation> cannotSplit(const Evidence& seen) {
    const WorstLaunch worst = worstLaunch(seen);
    const Nanos oneItem = oneItemOf(seen, worst);
    if (oneItem < seen.watchdog().margin())
        return std::nullopt;
    return aboutWorstLaunch({.text = fmt::format("A single one of {}'s {} takes {}, so smaller chunks cannot fix this.",
                                                 worst.kernel, seen.segment.plan.itemName, formatDuration(oneItem)),
                             .remedy = kSplitInside,
                             .fix = seen.code(cures::kResumable)},
                            seen, worst);
}

std::optional<Observation> batchExposure(const Evidence& seen) {
    const Exposure pile = pileOf(seen.segment);
    const Nanos time = pile.time.expected;
    if (pile.time.low < seen.watchdog().margin() || time < longestLaunchOf(seen.segment).time.expected * 3 / 2)
        return std::nullopt;
    const char* danger =
        seen.watchdog().countsPiles()
            ? "Windows may pack it into one batch, which on a card that cannot preempt must fit one "
              "timeout however short each kernel is."
            : "That is no risk on a card that preempts compute work. On an older one, a batch of it must "
              "fit one timeout.";
    return Observation{.text = fmt::format("Up to {} of work {} queued at once, {}. {}", formatDuration(time),
                                           seen.segment.plan.slower > 1 ? "would be" : "is", ofTheLimit(seen, time),
                                           danger),
                       .remedy = "Wait for the GPU more often; a query does not do it.",
                       .evidence = {pile.at, std::clamp(seen.segment.end, pile.at, pile.at + time)},
                       .fix = twoGroupsFor(seen),
                       .cure = Cure::Setting,
                       .site = siteOfPile(seen)};
}

std::optional<Observation> desktopLag(const Evidence& seen) {
    const WorstLaunch worst = worstLaunch(seen);
    const Watchdog& watchdog = seen.segment.plan.watchdog;
    // A GPU with no watchdog drives no desktop, and the graver findings have the same cure.
    if (!watchdog.limit || worst.least < kNoticeable || nearTimeout(seen) ||
        (watchdog.countsPiles() && batchExposure(seen)))
        return std::nullopt;
    return aboutWorstLaunch(
        {.text = fmt::format("Kernel {} holds the GPU for {} at a time, so the desktop {} while it runs.", worst.kernel,
                             worst.words(), watchdog.preemption == Preemption::No ? "stutters" : "may stutter"),
         .remedy = "Shorter launches keep it smooth.",
         .fix = seen.code(cures::kPacedLoop),
         .cure = Cure::Setting},
        seen, worst);
}

std::optional<Observation> costGrowing(const Evidence& seen) {
    // A slower clock makes every item cost more, which is another finding.
    if (throttled(seen))
        return std::nullopt;
    for (const KernelFigures& kernel : seen.figures.kernels)
        if (kernel.growth >= 1.5 && kernel.time.longest.value >= 1ms)
            return Observation{
                .text = fmt::format("The cost of {}'s {} rose about {:.1f}-fold during the run, so a chunk size "
                                    "chosen at the start gets ever closer to the limit.",
                                    kernelLabel(seen.run, seen.segment, kernel.kernel), seen.segment.plan.itemName,
                                    kernel.growth),
                .remedy = "Size each launch from the last one's time.",
                .evidence = seen.active(),
                .fix = seen.code(cures::kPacedLoop),
                .site = kernel.longestAt};
    return std::nullopt;
}

std::optional<Observation> throttled(const Evidence& seen) {
    const auto drop = clockDropIn(seen.run, seen.segment.span());
    if (!drop)
        return std::nullopt;
    return Observation{.text = fmt::format("The GPU's clock fell to {:.0f} MHz, held down by {}.",
                                           drop->lowestMegahertz, throttleWords(drop->reasons)),
                       .remedy = "A chunk of a fixed size takes longer then, so size chunks by time.",
                       .evidence = {drop->span.begin, drop->span.end + 250ms},
                       .fix = seen.code(cures::kPacedLoop)};
}

} // namespace qs
