#include "core/compare/compare.hpp"

#include "core/analysis/spread.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/quantity.hpp"
#include "core/compare/subject.hpp"
#include "core/settings/setting_table.hpp"

#include <fmt/core.h>

#include <set>

namespace qs {
namespace {

enum class Better { Lower, Higher, Neither };

struct Figure {
    ReportColumn column;
    Better better;
    std::vector<double> Slices::*values; ///< Null for exposure, which is one peak.
};

const std::array<Figure, 6>& figures() {
    static const std::array<Figure, 6> all{
        {{{"exposure", "Worst exposure", Unit::Micros, true}, Better::Lower, nullptr},
         {{"throughput", "Items", Unit::PerSecond, true}, Better::Higher, &Slices::itemsPerSecond},
         {{"cpu", "CPU", Unit::Percent, true}, Better::Lower, &Slices::cpuPercent},
         {{"gpu", "GPU time", Unit::Micros}, Better::Neither, &Slices::gpuMicros},
         {{"launch", "Launch time", Unit::Micros}, Better::Lower, &Slices::launchMicros},
         {{"wake", "Wake-up", Unit::Micros}, Better::Lower, &Slices::wakeMicros}}};
    return all;
}

/// A figure that was measured once has no spread to go by, so it gets a generous one.
Spread withDoubt(const Spread& spread) {
    return spread.low == spread.high ? Spread{spread.median, spread.median * 0.9, spread.median * 1.1} : spread;
}

std::string remarkOn(const Spread& value, const Spread& first, Better better) {
    const bool lower = clearlyBelow(withDoubt(value), withDoubt(first));
    if (!lower && !clearlyBelow(withDoubt(first), withDoubt(value)))
        return "no clear difference";
    if (better == Better::Neither)
        return lower ? "shorter" : "longer";
    return lower == (better == Better::Lower) ? "better" : "worse";
}

ReportRow rowFor(const Subject& subject, const Subject& first, const ReportRow* firstRow) {
    ReportRow row{"",
                  subject.label + (subject.stored->run.machine.simulated ? " (simulated)" : ""),
                  {},
                  std::string(nameOf(subject.verdict))};
    const Slices slices = slicesOf(subject);
    const auto exposure = subject.segment() != nullptr ? exposureOf(*subject.segment()) : std::nullopt;
    const bool sameWork = subject.segment() != nullptr && first.segment() != nullptr &&
                          subject.segment()->plan.work == first.segment()->plan.work;
    for (const Figure& figure : figures()) {
        ReportCell cell{figure.values != nullptr ? spreadOf(slices.*figure.values)
                        : exposure               ? spreadOf({toMicros(exposure->value)})
                                                 : std::nullopt};
        if (const auto baseline = firstRow != nullptr ? firstRow->cells[row.cells.size()].value : std::nullopt;
            baseline && cell.value)
            cell.remark = figure.better == Better::Higher && !sameWork
                              ? "other work"
                              : remarkOn(*cell.value, *baseline, figure.better);
        row.cells.push_back(std::move(cell));
    }
    return row;
}

Settings asShipped(const Segment& segment) {
    return withChanges(segment.plan.settings, "launches=none duration=none variant=none");
}

std::string differences(const Subject& first, const Subject& other) {
    std::string text;
    if (first.segment() != nullptr && other.segment() != nullptr)
        text = describeChange(asShipped(*first.segment()), asShipped(*other.segment()));
    text = text.empty() ? "the same settings" : text;
    const std::vector<Fact>& firstFacts = first.stored->run.machine.facts;
    bool samePc = true;
    for (const Fact& fact : other.stored->run.machine.facts) {
        const auto before = std::ranges::find(firstFacts, fact.id, &Fact::id);
        // These differ from one minute to the next.
        if (fact.id == "short_sleep" || fact.id == "video_memory" ||
            (before != firstFacts.end() && before->value == fact.value))
            continue;
        text += fmt::format("; {}: {}", fact.label, fact.value.empty() ? "unknown" : fact.value);
        samePc = false;
    }
    return fmt::format("{} against {}: {}{}.", other.label, first.label, text, samePc ? "; the same kind of PC" : "");
}

/// The most items that keep this PC well under its safe exposure, with the waits as they were.
std::optional<std::uint64_t> safeItems(const Subject& subject) {
    const Segment& segment = *subject.segment();
    const Watchdog watchdog = segment.plan.watchdog.orWindows();
    const Nanos worst = std::max<Nanos>(worstExposureOf(segment, watchdog), 1ns);
    // Time per item only rises as a launch shrinks, so a size is scaled down but never up.
    const double items = static_cast<double>(segment.plan.items) *
                         std::min(1.0, ratio(safeExposure(watchdog).value() / std::max(watchdog.headroom(), 2), worst));
    if (const Report* check = subject.recording->mainReport();
        check != nullptr && check->id == "check" && check->verdict == Verdict::AtRisk) {
        const std::optional<Advice>& proved = check->advice;
        const Settings& settings = segment.plan.settings;
        return proved && proved->syncEvery == settings.syncEvery && proved->ahead == settings.ahead
                   ? std::optional(proved->items)
                   : std::nullopt;
    }
    return items >= 1 && segment.plan.settings.syncEvery
               ? std::optional(static_cast<std::uint64_t>(std::min(items, 1e18)))
               : std::nullopt;
}

std::string sizeForAll(const std::vector<Subject>& subjects) {
    std::set<std::tuple<std::string, std::optional<std::uint64_t>, std::uint32_t>> kinds;
    std::uint64_t least = UINT64_MAX;
    for (const Subject& subject : subjects) {
        if (subject.segment() == nullptr || subject.verdict == Verdict::CannotTell)
            return "No size can be named for all, because " + subject.label + " has no clear result.";
        const SegmentPlan& plan = subject.segment()->plan;
        if (plan.timing == Timing::Cupti)
            return "No size can be named for all, because " + subject.label + " is a watched program.";
        const auto items = safeItems(subject);
        if (!items)
            return "No size can be named for all, because " + subject.label +
                   (plan.settings.syncEvery ? " needs more than a change of size."
                                            : " never waits, so its exposure grows with the length of the job.");
        kinds.emplace(plan.work, plan.settings.syncEvery, plan.settings.ahead);
        least = std::min(least, *items);
    }
    if (kinds.size() > 1)
        return "No size can be named for all, because they differ in their work or in how often they wait.";
    return fmt::format("A chunk of {} is safe on all of them.",
                       formatItems(least, subjects.front().segment()->plan.itemName));
}

/// Exposure as a share of what is safe, for each item, so that PCs which ran different sizes can be ranked.
const Subject& worstOf(const std::vector<Subject>& subjects) {
    return *std::ranges::max_element(subjects, {}, [](const Subject& subject) {
        const Segment* segment = subject.segment();
        const auto exposure = segment != nullptr ? exposureOf(*segment) : std::nullopt;
        return std::pair{
            subject.verdict,
            exposure ? ratio(exposure->value, safeExposure(segment->plan.watchdog).value_or(kWindowsLimit / 4)) : 0};
    });
}

} // namespace

Report compareRecordings(const QStringList& sources) {
    const std::vector<Subject> subjects = subjectsOf(sources);
    Report report;
    report.id = "compare";
    report.title = "Comparison with " + subjects.front().label;
    report.labelTitle = "Recording";
    for (const Figure& figure : figures())
        report.columns.push_back(figure.column);
    for (const Subject& subject : subjects) {
        report.simulated |= subject.stored->run.machine.simulated;
        if (!report.rows.empty())
            report.notes.push_back(differences(subjects.front(), subject));
        report.rows.push_back(rowFor(subject, subjects.front(), report.rows.empty() ? nullptr : &report.rows.front()));
    }
    if (const Segment* first = subjects.front().segment(); first != nullptr && first->plan.timing != Timing::Cupti)
        report.notes.push_back(fmt::format("{} ran {}.", subjects.front().label, describeSettings(asShipped(*first))));
    const Subject& worst = worstOf(subjects);
    const std::string& gpu = worst.stored->run.machine.device.name;
    report.verdict = worst.verdict;
    report.sentence = fmt::format("The worst is {} ({}): {}. {}", worst.label, gpu.empty() ? "no usable GPU" : gpu,
                                  nameOf(worst.verdict), sizeForAll(subjects));
    return report;
}

} // namespace qs
