#include "tests/bench/bench.hpp"
#include "tests/support/pacer_model.hpp"

#include <fmt/core.h>

#include <memory>

namespace qs::bench {
namespace {

using test::kModelTarget;
using test::ModelResult;
using test::ModelWork;
using test::Sizer;

std::uint64_t atLeastOne(double items) {
    return static_cast<std::uint64_t>(std::max(1.0, items));
}

/// A size that changes only until `tune` returns false. It learns from launches of the size in force.
Sizer tunedOnce(const std::function<bool(double& size, double seconds)>& tune) {
    const auto state = std::make_shared<std::pair<double, bool>>(1, true);
    return {[state] { return atLeastOne(state->first); },
            [state, tune](std::uint64_t items, double seconds) {
                if (state->second && items == atLeastOne(state->first))
                    state->second = tune(state->first, seconds);
            }};
}

Sizer hashcatLike() {
    return tunedOnce([firstTry = std::make_shared<double>(0)](double& size, double seconds) {
        if (*firstTry == 0)
            return (*firstTry = seconds) > 0;
        const double factor = std::min(4.0, kModelTarget / std::min(seconds, std::exchange(*firstTry, 0)));
        return factor > 1 && atLeastOne(std::exchange(size, size * factor)) != atLeastOne(size);
    });
}

Sizer johnLike() {
    return tunedOnce([best = std::make_shared<std::pair<double, double>>(1, 0)](double& size, double seconds) {
        if (const double speed = size / (seconds + 50e-6); speed > 1.01 * best->second && seconds <= 0.2)
            *best = {size, speed};
        size = seconds > 0.2 ? best->first : 2 * size;
        return seconds <= 0.2;
    });
}

Sizer cyclesLike() {
    const auto totals = std::make_shared<std::pair<double, double>>(0, 0);
    return {[totals] {
                return totals->first == 0 ? 1
                                          : atLeastOne(std::exp2(
                                                std::round(std::log2(kModelTarget * totals->first / totals->second))));
            },
            [totals](std::uint64_t items, double seconds) {
                totals->first += static_cast<double>(items);
                totals->second += seconds;
            }};
}

Sizer fixedSize(const ModelWork& work) {
    return {[size = atLeastOne(kModelTarget / work.itemSeconds / work.cost(0, 0.5))] { return size; },
            [](std::uint64_t, double) {}};
}

/// Far from the seeds of the tests, and from those that the pacer's constants were chosen on.
constexpr unsigned kFirstSeed = 1'000'000;

void compareMethods() {
    fmt::print("  A model, not a GPU. Throughput / time in chunks over twice the target, at worst in 200 draws.\n"
               "  {:<22}{:>17}{:>17}{:>17}{:>17}{:>17}\n",
               "", "pacer", "fixed size", "hashcat's", "John's", "Cycles'");
    for (const test::CostFamily& family : test::costFamilies()) {
        std::array<ModelResult, 5> worst;
        worst.fill({1, 0, 0, 0});
        for (unsigned seed = kFirstSeed, draws = 0; draws < 200; ++seed) {
            const ModelWork work = test::drawWork(family, seed);
            if (!test::canBeSplit(work))
                continue;
            ++draws;
            const std::array methods{test::pacerSizer(), fixedSize(work), hashcatLike(), johnLike(), cyclesLike()};
            for (std::size_t index = 0; index < methods.size(); ++index) {
                const ModelResult result = test::runModel(methods.at(index), work);
                worst.at(index).throughput = std::min(worst.at(index).throughput, result.throughput);
                worst.at(index).overlongShare = std::max(worst.at(index).overlongShare, result.overlongShare);
            }
        }
        fmt::print("  {:<22}", family.name);
        for (const ModelResult& result : worst)
            fmt::print("{:>8.1f}% /{:>5.1f}%", 100 * result.throughput, 100 * result.overlongShare);
        fmt::print("\n");
    }
}

void countMisses(bool splittable) {
    int draws = 0;
    int misses = 0;
    double longest = 0;
    for (const test::CostFamily& family : test::costFamilies()) {
        for (unsigned seed = kFirstSeed; seed < kFirstSeed + 3000; ++seed) {
            if (const ModelWork work = test::drawWork(family, seed); test::canBeSplit(work) == splittable) {
                const ModelResult result = test::runModel(test::pacerSizer(), work);
                ++draws;
                misses += result.meetsTheBar() ? 0 : 1;
                longest = std::max(longest, result.overlongShare);
            }
        }
    }
    row(splittable ? "pacer under 97% or over 3%" : "the same where one item can take 20 ms",
        fmt::format("{} of {} draws, at worst {:.1f}% in long chunks", misses, draws, 100 * longest));
}

void changingCostInWaves() {
    std::vector<double> shortKept;
    std::vector<double> longKept;
    int misses = 0;
    int unfilled = 0;
    for (const test::CostFamily& family : test::costFamilies()) {
        for (unsigned seed = kFirstSeed; seed < kFirstSeed + 200; ++seed) {
            const ModelResult inShort = test::runModel(test::pacerSizer(), test::drawShortWaves(family, seed));
            shortKept.push_back(100 * inShort.throughput);
            misses += inShort.meetsTheBar() ? 0 : 1;
            if (const auto work = test::drawLongWaves(family, seed)) {
                const ModelResult inLong = test::runModel(test::pacerSizer(), *work);
                longKept.push_back(100 * inLong.throughput);
                unfilled += inLong.medianSize < work->wave / 2 ? 1 : 0;
            }
        }
    }
    row("its throughput in waves under the target",
        fmt::format("{}%; {} of {} draws under 97% or over 3%", withSpread(shortKept, 1), misses, shortKept.size()));
    row("its throughput in waves over the target",
        fmt::format("{}%; {} of {} draws end under half a wave", withSpread(longKept, 1), unfilled, longKept.size()));
}

void fillWaves() {
    for (const double noise : {0.0, 0.3}) {
        std::vector<double> filled;
        for (unsigned seed = 1; seed <= 100; ++seed) {
            const ModelWork work{[=](double, double chance) { return 1 + noise * (2 * chance - 1); }, 0.015 / 1056,
                                 1056, false, seed};
            filled.push_back(static_cast<double>(test::runModel(test::pacerSizer(), work).medianSize));
        }
        row(fmt::format("its size for a 15 ms wave of 1056, noise {:.0f}%", 100 * noise), withSpread(filled, 0));
    }
}

} // namespace

void pacerBench() {
    compareMethods();
    countMisses(true);
    countMisses(false);
    std::vector<double> medians;
    for (int step = 0; step <= 500; ++step)
        medians.push_back(
            test::runModel(test::pacerSizer(), {.itemSeconds = 1e-12 * std::pow(5e9, step / 500.0)}).medianChunk);
    row("its median chunk on steady cost, in targets", withSpread(medians, 2));
    fillWaves();
    changingCostInWaves();
}

} // namespace qs::bench
