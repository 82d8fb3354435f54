#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

namespace qs::test {

/// The cost of an item, as a multiple of its base cost, at a time from 0 to 20 s. `chance` is from 0 to 1, drawn
/// anew for each launch.
using Cost = std::function<double(double time, double chance)>;

/// One shape of cost. Each draw has its own height, period and phase.
struct CostFamily {
    std::string name;
    std::function<Cost(std::mt19937&)> draw;
};

/// From 0 to 1. Not a standard distribution: those differ between libraries.
double unitDraw(std::mt19937& random);
double logDraw(std::mt19937& random, double least, double most);

inline double steadyCost(double /*time*/, double /*chance*/) {
    return 1;
}

std::vector<CostFamily> costFamilies();

} // namespace qs::test
