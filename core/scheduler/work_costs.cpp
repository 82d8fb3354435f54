#include "core/scheduler/work_costs.hpp"

#include <bit>

namespace qs::scheduler {
namespace {

/// A kernel that may have run long must prove short this many times in a row. So one that its data makes long every few
/// launches stays pausable.
constexpr unsigned kLaunchesToClearDoubt = 4;
/// Bounds the memory of a program that makes a new graph for each step.
constexpr std::size_t kMostCosts = 1 << 16;

/// The sum of the arguments' bit widths tells 1000 by 1000 from 1000 by 1 and 1 by 1000, which their ranges do not.
std::uint64_t keyOf(const Work& work) {
    std::uint64_t argumentBits = 0;
    for (const std::uint64_t argument : work.arguments)
        argumentBits += static_cast<std::uint64_t>(std::bit_width(argument));
    // A handle leaves its highest bytes free.
    return work.identity ^ static_cast<std::uint64_t>(std::bit_width(work.size)) << 57U ^ argumentBits << 47U;
}

} // namespace

Forecast WorkCosts::forecastFor(const Work& work, const Limits& limits) {
    if (costs_.size() >= kMostCosts)
        clear();
    Forecast forecast{.key = keyOf(work), .size = std::max<std::uint64_t>(work.size, 1)};
    Cost& cost = costs_[forecast.key];
    if (cost.kernel == nullptr)
        cost.kernel = &kernels_[work.identity];
    const Kernel& kernel = *cost.kernel;
    if (cost.secondsPerUnit)
        forecast.time = fromSeconds(*cost.secondsPerUnit * static_cast<double>(forecast.size));
    // Two of new work fill the half of the queue that may be used. Each confirmation doubles that.
    forecast.slots = std::max(limits.queueSlots / 4 >> cost.confirmations, 1U);
    forecast.mayWait = work.polls || kernel.wasWaitedForInVain;
    forecast.isOpaque = work.isOpaque;
    forecast.canBeParts = work.hasCopy && limits.chunk > 0ns && !kernel.wasWaitedForInVain;
    forecast.hasProvedShort = forecast.canBeParts && forecast.time.value_or(Nanos::max()) <= limits.chunk &&
                              kernel.launchesInDoubt == 0 && kernel.provedShort.cover(work.arguments);
    return forecast;
}

WorkCosts::Cost* WorkCosts::find(const Forecast& forecast) {
    const auto found = costs_.find(forecast.key);
    return found != costs_.end() ? &found->second : nullptr;
}

void WorkCosts::confirm(const Forecast& forecast, std::optional<Nanos> corrected) {
    Cost* cost = corrected || forecast.slots > 1 ? find(forecast) : nullptr;
    if (cost == nullptr)
        return;
    if (corrected)
        cost->secondsPerUnit = toSeconds(*corrected) / static_cast<double>(forecast.size);
    cost->confirmations = std::min<unsigned>(cost->confirmations + 1, std::numeric_limits<unsigned>::digits - 1);
}

void WorkCosts::doubt(const Forecast& forecast) {
    if (Cost* cost = find(forecast)) {
        cost->confirmations = 0;
        cost->kernel->launchesInDoubt = kLaunchesToClearDoubt;
    }
}

void WorkCosts::notePausableLaunch(const Work& work, Nanos time, const Limits& limits) {
    const Forecast forecast = forecastFor(work, limits);
    confirm(forecast, time);
    Kernel& kernel = kernels_[work.identity];
    if (time > limits.chunk) {
        doubt(forecast);
    } else {
        kernel.provedShort.widenFor(work.arguments);
        kernel.launchesInDoubt -= kernel.launchesInDoubt > 0 ? 1 : 0;
    }
}

void WorkCosts::noteWaitedInVain(const Forecast& forecast) {
    if (Cost* cost = find(forecast))
        cost->kernel->wasWaitedForInVain = true;
}

void WorkCosts::clear() {
    costs_.clear();
    kernels_.clear();
}

} // namespace qs::scheduler
