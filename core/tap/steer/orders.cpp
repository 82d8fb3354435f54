#include "core/tap/steer/orders.hpp"

#include "core/base/json_fields.hpp"
#include "core/base/platform/system_facts.hpp"
#include "core/model/settings/steering_file.hpp"
#include "core/tap/host_process.hpp"

#include <cstdlib>

namespace qs::tap {

std::optional<SteeringOrders> findOrders(bool recorded) {
    if (const char* text = std::getenv(kTapSteeringVariable))
        return SteeringOrders::fromText(text);
    const std::optional<CodePlace> self = recorded ? std::nullopt : placeOf(reinterpret_cast<void*>(&findOrders));
    if (!self)
        return std::nullopt;
    const std::filesystem::path file = pathFromUtf8(self->module).replace_filename(kSteeringFileName);
    if (std::error_code ignored; !std::filesystem::exists(file, ignored))
        return std::nullopt;

    // Nothing has surveyed this PC, so it is taken for any Windows PC.
    const std::u8string path = file.u8string();
    const SavedSteering saved = readSteering({path.begin(), path.end()});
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
            .queueSlots = queueSlots};
}

} // namespace qs::tap
