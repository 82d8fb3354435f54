#include "core/store/replay/recording.hpp"

#include "core/analysis/verdict/verdict_words.hpp"
#include "core/base/error.hpp"
#include "core/model/forms/text_form.hpp"

namespace qs {

Recording::Recording(const QString& path, const WhatIf& whatIf) : runs(openRecording(path)) {
    const RecordingFile file(path, RecordingFile::Mode::Read);
    try {
        file.scan(PartKind::Report, 0, [&](const Part& part) {
            const std::optional<Focus>& focus = reports.emplace_back(fromText<Report>(part.data)).focus;
            requireIntact(part.key.index + 1 == reports.size(), "a report is missing");
            requireIntact(!focus || (focus->run < runs.size() && focus->segment < runs[focus->run].run.segments.size()),
                          "a report points at nothing");
        });
    } catch (const DamagedData& damage) {
        file.explainDamage(damage.what());
    }

    const std::optional<Told> told =
        isAnswered() ? Told{*mainReport()->verdict, mainReport()->sentence} : mainRun().run.state.told;
    if (told && told->verdict != judgement().verdict)
        toldOtherwise = told;
    correctReports();
    if (whatIf.asksAnything())
        ask(whatIf, file);
}

Judgement Recording::judgeAgain(const Report& report) const {
    return judgeAnswer(report, (report.focus ? runs[report.focus->run] : runs.back()).run);
}

void Recording::ask(const WhatIf& whatIf, const RecordingFile& file) {
    for (StoredRun& stored : runs) {
        for (std::size_t index = 0; index < stored.run.segments.size(); ++index) {
            Segment& segment = stored.run.segments[index];
            Settings& settings = segment.plan.settings;
            const Question kept = whatIf.dropsRecorded ? Question() : settings.question();
            settings.limit = whatIf.question.limit ? whatIf.question.limit : kept.limit;
            settings.assumePreemption = kept.assumePreemption || whatIf.question.assumePreemption;
            segment.plan.watchdog = stored.run.machine.watchdog.asked(settings.question());
            segment.plan.slower = whatIf.slower.value_or(segment.plan.slower);
            const auto isWorkedOut = [&](const SlowerPile& pile) { return pile.factor == segment.plan.slower; };
            if (segment.plan.slower == 1 || segment.trimmed || !segment.figures.program ||
                std::ranges::any_of(segment.figures.program->slowerPiles, isWorkedOut))
                continue;
            try {
                adopt(segment, summarise(file, stored.index, stored.run, index));
            } catch (const DamagedData& damage) {
                file.explainDamage(damage.what());
            }
        }
    }

    // What a report said, and the size that it gave, answered another question.
    toldOtherwise.reset();
    for (Report& report : reports) {
        if (!report.verdict)
            continue;
        const Judgement judged = judgeAgain(report);
        report.notes = {"As it was recorded: " + report.sentence};
        report.title += " (its table is as recorded)";
        for (ReportRow& row : report.rows)
            row.note.clear();
        report.steps.clear();
        report.advice.reset();
        report.programAdvice.reset();
        report.verdict = judged.verdict;
        report.withCaveat = judged.caveat.has_value();
        report.sentence = sentenceOf(judged);
    }
}

void Recording::correctReports() {
    bool adviceHolds = true;
    for (Report& report : reports) {
        if (!report.verdict)
            continue;
        const Judgement judged = judgeAgain(report);
        if (judged.verdict != report.verdict) {
            adviceHolds &= report.id != kTuneReport;
            report.notes.insert(report.notes.begin(), describe(Told{*report.verdict, report.sentence}));
            report.verdict = judged.verdict;
            report.withCaveat = judged.caveat.has_value();
            report.sentence = sentenceOf(judged);
        }
    }
    // A check's size is Tune's. It says nothing of a program, or of work that the check did not get to.
    const bool checksOtherWork =
        mainReport() != nullptr && mainReport()->id == kCheckReport && (!mainSegment() || mainRun().run.state.program);
    for (Report& report : reports) {
        if (!adviceHolds || checksOtherWork)
            report.advice.reset();
        if (!adviceHolds)
            report.programAdvice.reset();
    }
}

const Report* Recording::mainReport() const {
    const auto check = std::ranges::find(reports, kCheckReport, &Report::id);
    return check != reports.end() ? &*check : reports.empty() ? nullptr : &reports.back();
}

const StoredRun& Recording::mainRun() const {
    if (mainSegment())
        return runs[mainReport()->focus->run];
    if (isAnswered() || ending().failed())
        return runs.back();
    return *std::ranges::min_element(runs, isWorse, [](const StoredRun& stored) { return judgeRun(stored.run); });
}

std::optional<std::size_t> Recording::mainSegment() const {
    return mainReport() != nullptr && mainReport()->focus ? std::optional<std::size_t>(mainReport()->focus->segment)
                                                          : std::nullopt;
}

Judgement Recording::judgement() const {
    return isAnswered() ? judgeAnswer(*mainReport(), mainRun().run) : judgeRun(mainRun().run);
}

std::string Recording::sentence() const {
    return isAnswered() ? mainReport()->sentence : sentenceOf(judgement());
}

std::optional<Advice> Recording::advice() const {
    // A check that found the work safe has no advice of its own, but holds Tune's.
    for (const Report& report : reports)
        if (report.advice)
            return report.advice;
    return std::nullopt;
}

std::vector<Finding> Recording::findings() const {
    if (isAnswered() && !mainSegment() && !ending().failed())
        return {};
    return findingsOf(mainRun().run, mainSegment(), advice());
}

} // namespace qs
