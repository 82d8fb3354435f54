#include "core/report/steering_json.hpp"

#include "core/analysis/findings/split_code.hpp"
#include "core/analysis/findings/steering_words.hpp"

namespace qs {
namespace {

Json millisUnlessOff(std::optional<Nanos> time) {
    return time.value_or(Steering::kOff) != Steering::kOff ? Json(toMillis(*time)) : Json();
}

Json obstacleJson(const Run& run, std::uint32_t kernel, const std::optional<SplitObstacle>& obstacle) {
    if (!obstacle)
        return {};
    const ObstacleWords words = wordsFor(run, kernel, *obstacle);
    return {{"id", toJson(obstacle->kind)}, {"reason", words.reason}, {"remedy", words.remedy}};
}

} // namespace

Json steeringJson(const std::optional<Steering>& steering) {
    if (!steering)
        return {};
    return {{"chunk_ms", millisUnlessOff(steering->chunk)},
            {"sync", toJson(steering->sync)},
            {"queued_ms", millisUnlessOff(steering->queued)},
            {"share_pct", steering->sharePercent}};
}

Json steeredJson(const Run& run) {
    if (!run.state.steering)
        return {};
    Json kernels = Json::array();
    for (const SteeredKernel& kernel : run.state.steering->kernels) {
        const bool split = kernel.splitLaunches > 0;
        kernels.push_back({{"name", run.name(kernel.kernel)},
                           {"split_launches", kernel.splitLaunches},
                           {"parts", kernel.parts},
                           {"longest_whole_ms", split ? Json(toMillis(kernel.longestWhole)) : Json()},
                           {"in_order", split ? Json(kernel.inOrder) : Json()},
                           {"left_whole", obstacleJson(run, kernel.kernel, kernel.obstacle)}});
    }
    return {{"holds_given_up", run.state.steering->waitsGivenUp}, {"kernels", kernels}};
}

Json forecastsJson(const Run& run) {
    Json kernels = Json::array();
    for (const SteeringForecast& forecast : run.state.forecasts)
        kernels.push_back({{"name", run.name(forecast.kernel)},
                           {"left_whole", obstacleJson(run, forecast.kernel, forecast.obstacle)}});
    return kernels;
}

Json programAdviceJson(const Report& report) {
    if (!report.programAdvice)
        return {};
    Json object = steeringJson(report.programAdvice->steering);
    object["kernels"] = Json::array();
    for (const KernelAdvice& kernel : report.programAdvice->kernels)
        object["kernels"].push_back({{"label", kernel.kernel},
                                     {"blocks", kernel.loopParts == 0 ? Json(kernel.blocks) : Json()},
                                     {"loop_parts", kernel.loopParts > 0 ? Json(kernel.loopParts) : Json()},
                                     {"time_ms", toMillis(kernel.time)}});
    object["code"] = splitCode(*report.programAdvice);
    return object;
}

} // namespace qs
