#include "core/tap/steer/orders.hpp"

#include "core/base/json_fields.hpp"
#include "core/base/platform/system_facts.hpp"
#include "core/model/settings/steering_file.hpp"
#include "core/tap/host_process.hpp"
#include "core/tap/steer/status.hpp"

#include <cstdlib>

namespace qs::tap {

namespace {

SavedSteering steeringBesideTap() try {
    const CodePlace self = placeOf(reinterpret_cast<void*>(&findOrders)).value();
    const std::u8string path = pathFromUtf8(self.module).replace_filename(kSteeringFileName).u8string();
    return readSteering({path.begin(), path.end()});
} catch (const std::exception& error) {
    noteDefaultsApply(error.what());
    return {};
}

} // namespace

std::optional<SteeringOrders> findOrders(bool recorded) {
    if (const char* text = std::getenv(kTapSteeringVariable))
        return SteeringOrders::fromText(text);
    if (recorded)
        return std::nullopt;
    // Nothing has surveyed this PC, so it is taken for any Windows PC.
    const SavedSteering saved = steeringBesideTap();
    const Watchdog unknown{.battery = readSystemFacts(std::nullopt).mayHaveBattery()};
    return SteeringOrders::of(saved.steering, unknown.asked(saved.question).orWindows());
}

scheduler::Limits limitsFor(const Controls& controls) {
    static const unsigned queueSlots = [] {
        const char* scale = std::getenv("CUDA_SCALE_LAUNCH_QUEUES");
        return scaledQueue(kUsualQueueLaunches, scale != nullptr ? scale : "");
    }();
    const SteeringOrders& orders = *theTap().orders;
    return {.chunk = controls.chunk,
            .queued = controls.queued,
            .watchdog = orders.limit,
            .longestBudget = orders.longestBudget,
            .queueSlots = queueSlots,
            .share = static_cast<double>(controls.sharePercent) / Steering::kWholeShare};
}

} // namespace qs::tap
