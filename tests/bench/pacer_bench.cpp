#include "tests/bench/bench.hpp"
#include "tests/support/pacer_model.hpp"

#include <fmt/core.h>

#include <memory>

namespace qs::bench {
namespace {

using test::kModelTarget;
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

} // namespace

void pacerBench() {
    fmt::print("  A model, not a GPU. Throughput / time in chunks over twice the target, worst over items from 1 ps to "
               "100 us\n"
               "  (to 5 ms where the dearest item still fits the target).\n  {:<22}{:>16}{:>16}{:>16}{:>16}{:>16}\n",
               "", "pacer", "fixed size", "hashcat's", "John's", "Cycles'");
    for (const test::CostProfile& profile : test::costProfiles()) {
        double dearest = 0;
        for (int step = 0; step <= 2000; ++step)
            dearest = std::max(dearest, profile.factor(step / 100.0, step / 2000.0));
        const auto fixed = [&](double item) {
            return Sizer{[=] { return atLeastOne(kModelTarget / item / profile.factor(0, 0.5)); },
                         [](std::uint64_t, double) {}};
        };
        const std::array<std::function<Sizer(double)>, 5> methods{
            [](double) { return test::pacerSizer(); }, fixed, [](double) { return hashcatLike(); },
            [](double) { return johnLike(); }, [](double) { return cyclesLike(); }};
        fmt::print("  {:<22}", profile.name);
        for (const auto& method : methods) {
            test::ModelResult worst{1, 0, 0, 0};
            for (const double item : {1e-12, 1e-9, 1e-6, 1e-4, 1e-3, 5e-3}) {
                const test::ModelResult result =
                    item * dearest > kModelTarget ? worst : test::runModel(method(item), profile, item);
                worst = {std::min(worst.throughput, result.throughput),
                         std::max(worst.overlongShare, result.overlongShare), 0, 0};
            }
            fmt::print("{:>8.1f}% /{:>4.1f}%", 100 * worst.throughput, 100 * worst.overlongShare);
        }
        fmt::print("\n");
    }
    const test::CostProfile steady = test::costProfiles().front();
    std::vector<double> medians;
    for (const double item : {1e-12, 1e-9, 1e-6, 1e-3, 5e-3})
        medians.push_back(test::runModel(test::pacerSizer(), steady, item).medianChunk);
    row("pacer's median chunk on steady cost, in targets", withSpread(medians, 2));
    row("its size where a wave of 1056 takes 15 ms",
        std::to_string(test::runModel(test::pacerSizer(), steady, 0.015 / 1056, 1056).lastSize));
}

} // namespace qs::bench
