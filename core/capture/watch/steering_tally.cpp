#include "core/capture/watch/steering_tally.hpp"

#include "core/base/error.hpp"

namespace qs {

SteeredKernel& SteeringTally::entryFor(std::uint64_t name, EventSink& sink) {
    requireIntact(sink.state().steering.has_value(), "a program that is not steered says that it is");
    std::vector<SteeredKernel>& kernels = sink.state().steering->kernels;
    const auto [place, isNew] = places_.try_emplace(tables_.name(name, sink), kernels.size());
    return isNew ? kernels.emplace_back(SteeredKernel{place->first}) : kernels[place->second];
}

void SteeringTally::take(const TapPart& part, Nanos time, EventSink& sink) {
    requireIntact(isHostTime(part.budget), "a time is out of range");
    if (part.name == 0)
        return;
    SteeredKernel& kernel = entryFor(part.name, sink);
    kernel.isPausable = kernel.inOrder = true;
    kernel.hasLongBlocks |= part.leftMostPaused != 0;
    kernel.unpausable = wordOf(part.unpausable);
    if (kernel.obstacle && kernel.obstacle->kind == Obstacle::NvidiasLibrary)
        kernel.obstacle.reset();
    const bool isOnlyPart = part.part == 1 && part.isLast != 0;
    // A launch that ended before its deadline shows nothing of how soon it could have stopped.
    if (part.budget > 0ns)
        kernel.leastPart = std::max(kernel.leastPart, isOnlyPart && part.unpausable != 0 ? time : time - part.budget);
    if (isOnlyPart)
        return;
    Nanos& whole = timesSoFar_[part.launch];
    whole = std::min(whole + time, kTimeHorizon);
    kernel.longestWhole = std::max(kernel.longestWhole, whole);
    kernel.splitLaunches += part.part == 1 ? 1 : 0;
    ++kernel.parts;
    if (part.isLast != 0)
        timesSoFar_.erase(part.launch);
}

std::string SteeringTally::wordOf(std::uint64_t hash) const {
    constexpr std::size_t kLongest = 120;
    return std::string(hash != 0 ? tables_.text(hash).substr(0, kLongest) : "");
}

void SteeringTally::take(const TapLeftWhole& left, EventSink& sink) {
    requireIntact(left.obstacle < enumNames(Obstacle{}).size(), "a reason is unknown");
    entryFor(left.name, sink).obstacle = {static_cast<Obstacle>(left.obstacle), wordOf(left.what)};
}

void SteeringTally::take(const TapForecast& told, EventSink& sink) {
    requireIntact(told.obstacle < enumNames(Obstacle{}).size(), "a reason is unknown");
    SteeringForecast forecast{tables_.name(told.name, sink)};
    if (told.hasObstacle != 0)
        forecast.obstacle = {static_cast<Obstacle>(told.obstacle), wordOf(told.what)};
    std::erase_if(sink.state().forecasts,
                  [&](const SteeringForecast& earlier) { return earlier.kernel == forecast.kernel; });
    sink.state().forecasts.push_back(forecast);
}

} // namespace qs
