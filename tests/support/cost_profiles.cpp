#include "tests/support/cost_profiles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace qs::test {
namespace {

using Random = std::mt19937;

/// Every second draw is the hardest one.
double heightUpTo(Random& random, double most) {
    return unitDraw(random) < 0.5 ? most : logDraw(random, 1.5, most);
}

Cost growing(Random& random) {
    const double height = heightUpTo(random, 25);
    const double length = logDraw(random, 1, 20);
    const bool linear = unitDraw(random) < 0.5;
    return [=](double time, double) {
        const double part = std::min(time / length, 1.0);
        return linear ? std::lerp(1, height, part) : std::pow(height, part);
    };
}

Cost oneStep(Random& random, bool up) {
    const double height = heightUpTo(random, 25);
    const double at = logDraw(random, 0.05, 19);
    return [=](double time, double) { return (time >= at) == up ? height : 1; };
}

/// Repeats `shape`, which goes from 0 to 1 over a period from 0 to 1.
Cost repeating(Random& random, double mostHeight, double leastPeriod, const std::function<double(double)>& shape) {
    const double height = heightUpTo(random, mostHeight);
    const double period = logDraw(random, leastPeriod, 16);
    const double phase = unitDraw(random);
    return [=](double time, double) { return std::lerp(1, height, shape(std::fmod(time / period + phase, 1))); };
}

Cost squareWave(Random& random, double mostHeight, double leastPeriod) {
    const double cheapShare = std::lerp(0.1, 0.9, unitDraw(random));
    return repeating(random, mostHeight, leastPeriod, [=](double part) { return part < cheapShare ? 0 : 1; });
}

Cost irregularSteps(Random& random, double mostHeight, int mostSteps) {
    const double height = heightUpTo(random, mostHeight);
    const bool twoLevels = unitDraw(random) < 0.5;
    std::vector<double> times(static_cast<std::size_t>(logDraw(random, 2, mostSteps + 1)));
    std::vector<double> levels{1};
    for (double& time : times) {
        time = 20 * unitDraw(random);
        levels.push_back(std::pow(height, twoLevels ? static_cast<double>(levels.size() % 2) : unitDraw(random)));
    }
    std::ranges::sort(times);
    return [=](double time, double) {
        return levels[static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin())];
    };
}

Cost smoothWave(Random& random) {
    return repeating(random, 6, 0.02, [](double part) { return 0.5 - 0.5 * std::cos(2 * std::numbers::pi * part); });
}

Cost sawtooth(Random& random) {
    const bool rising = unitDraw(random) < 0.5;
    return repeating(random, 6, 0.02, [=](double part) { return rising ? part : 1 - part; });
}

Cost noisy(Random& random) {
    const double height = heightUpTo(random, 6);
    const double skew = logDraw(random, 0.5, 8);
    return [=](double, double chance) { return std::pow(height, std::pow(chance, skew)); };
}

Cost spiky(Random& random) {
    const double height = heightUpTo(random, 6);
    const double share = logDraw(random, 0.001, 0.4);
    return [=](double, double chance) { return chance < share ? height : 1; };
}

Cost spikyAndGrowing(Random& random) {
    const Cost trend = growing(random);
    return [trend, spikes = spiky(random)](double time, double chance) { return trend(time, 0) * spikes(0, chance); };
}

Cost noisyStep(Random& random) {
    const Cost step = oneStep(random, unitDraw(random) < 0.5);
    return [=](double time, double chance) { return step(time, 0) * std::lerp(0.8, 1.2, chance); };
}

} // namespace

double unitDraw(Random& random) {
    return static_cast<double>(random()) / Random::max();
}

double logDraw(Random& random, double least, double most) {
    return least * std::pow(most / least, unitDraw(random));
}

std::vector<CostFamily> costFamilies() {
    return {{"steady", [](Random&) { return steadyCost; }},
            {"growing to 25x", growing},
            {"a step up, 25x", [](Random& random) { return oneStep(random, true); }},
            {"a step down, 25x", [](Random& random) { return oneStep(random, false); }},
            {"a step, with noise", noisyStep},
            {"regular steps, 25x", [](Random& random) { return squareWave(random, 25, 0.5); }},
            {"irregular steps, 25x", [](Random& random) { return irregularSteps(random, 25, 6); }},
            {"irregular steps, 10x", [](Random& random) { return irregularSteps(random, 10, 200); }},
            {"square wave, 6x", [](Random& random) { return squareWave(random, 6, 0.02); }},
            {"smooth wave, 6x", smoothWave},
            {"sawtooth, 6x", sawtooth},
            {"noisy, 6x", noisy},
            {"spiky, 6x", spiky},
            {"spiky and growing", spikyAndGrowing}};
}

} // namespace qs::test
