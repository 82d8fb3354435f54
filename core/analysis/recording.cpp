#include "core/analysis/recording.hpp"

#include "core/base/error.hpp"
#include "core/model/text_form.hpp"

namespace qs {

Recording::Recording(const QString& path) : runs(openRecording(path)) {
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
}

const Report* Recording::mainReport() const {
    const auto check = std::ranges::find(reports, "check", &Report::id);
    return check != reports.end() ? &*check : reports.empty() ? nullptr : &reports.back();
}

const StoredRun& Recording::mainRun() const {
    if (mainSegment())
        return runs[mainReport()->focus->run];
    if (ending().failed())
        return runs.back();
    return *std::ranges::max_element(runs, {}, [](const StoredRun& stored) { return judgeRun(stored.run).verdict; });
}

std::optional<std::size_t> Recording::mainSegment() const {
    return mainReport() != nullptr && mainReport()->focus ? std::optional<std::size_t>(mainReport()->focus->segment)
                                                          : std::nullopt;
}

Judgement Recording::judgement() const {
    if (const Report* report = mainReport(); report != nullptr && report->verdict)
        return {*report->verdict, report->sentence};
    return judgeRun(mainRun().run);
}

} // namespace qs
