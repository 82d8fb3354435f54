#include "tests/support/pacer_model.hpp"

#include <queuescope/pacer.hpp>

#include <deque>
#include <memory>
#include <numbers>
#include <random>

namespace qs::test {

Sizer pacerSizer() {
    const auto pacer = std::make_shared<queuescope::Pacer>(std::chrono::duration<double>(kModelTarget));
    return {
        [pacer] { return pacer->next(); },
        [pacer](std::uint64_t items, double seconds) { pacer->done(items, std::chrono::duration<double>(seconds)); }};
}

std::vector<CostProfile> costProfiles() {
    const auto wave = [](double time, double period) {
        return 0.5 - 0.5 * std::cos(2 * std::numbers::pi * time / period);
    };
    return {{"steady", [](double, double) { return 1; }},
            {"growing 25x", [](double time, double) { return 1 + 24 * time / 20; }},
            {"step up 25x", [](double time, double) { return time < 10 ? 1 : 25; }},
            {"step down 25x", [](double time, double) { return time < 10 ? 25 : 1; }},
            {"steps of 25x", [](double time, double) { return std::fmod(time, 6) < 3 ? 1 : 25; }},
            {"steps of 5x", [](double time, double) { return std::fmod(time, 0.6) < 0.3 ? 1 : 5; }},
            {"periodic 6x, 2 s", [wave](double time, double) { return 1 + 5 * wave(time, 2); }},
            {"periodic 6x, 0.1 s", [wave](double time, double) { return 1 + 5 * wave(time, 0.1); }},
            {"noisy 3x", [](double, double chance) { return std::pow(3, chance); }},
            {"spiky 6x, 1 in 10", [](double, double chance) { return chance < 0.1 ? 6 : 1; }},
            {"spiky 6x, 1 in 200", [](double, double chance) { return chance < 0.005 ? 6 : 1; }}};
}

ModelResult runModel(const Sizer& sizer, const CostProfile& profile, double itemSeconds, std::uint64_t wave,
                     unsigned seed) {
    std::mt19937 random(seed);
    std::deque<std::uint64_t> inFlight;
    std::vector<double> lateChunks;
    ModelResult result;
    double now = 0;
    while (now < 20) {
        while (inFlight.size() < 2)
            inFlight.push_back(sizer.next());
        const std::uint64_t items = result.lastSize = inFlight.front();
        inFlight.pop_front();
        const double cost = itemSeconds * profile.factor(now, static_cast<double>(random()) / std::mt19937::max());
        const std::uint64_t paidFor = (items + wave - 1) / wave * wave;
        const double time = cost * static_cast<double>(paidFor);
        sizer.done(items, time);
        now += time + 50e-6;
        result.throughput += cost * static_cast<double>(items);
        result.overlongShare += time > 2 * kModelTarget ? time : 0;
        if (now > 10)
            lateChunks.push_back(time);
    }
    std::sort(lateChunks.begin(), lateChunks.end());
    return {result.throughput / now, result.overlongShare / now, lateChunks[lateChunks.size() / 2] / kModelTarget,
            result.lastSize};
}

} // namespace qs::test
