#include "core/analysis/figures/kernel_tracker.hpp"

#include <algorithm>

namespace qs {

void KernelTracker::Fellows::add(Nanos time) {
    ++count;
    seconds += toSeconds(time);
    if (time <= longest.front())
        return;
    longest.front() = time;
    std::ranges::sort(longest);
}

std::optional<Nanos> KernelTracker::Fellows::usualTime() const {
    if (count <= 2 * longest.size())
        return std::nullopt;
    double rest = seconds;
    for (const Nanos time : longest)
        rest -= toSeconds(time);
    return fromSeconds(std::max(rest, 0.0) / static_cast<double>(count - longest.size()));
}

void KernelTracker::add(const Launch& launch, Nanos start, Nanos gpuTime) {
    constexpr std::size_t kMostSizes = 256;
    auto& [figures, bySize, rise] = kernels_[launch.kernel];
    figures.kernel = launch.kernel;
    if (gpuTime > figures.time.longest.value) {
        figures.itemsInLongest = launch.items;
        figures.longestAt = launch.site;
        figures.shapeOfLongest = launch.shape;
    }
    figures.items += static_cast<double>(launch.items);
    figures.time.add({start, start + gpuTime});
    if (bySize.size() < kMostSizes || bySize.contains(launch.items)) {
        Fellows& fellows = bySize[launch.items];
        fellows.add(gpuTime);
        if (ofProgram_)
            fellows.rise.add(toSeconds(std::max<Nanos>(gpuTime, 1ns)));
    }
    // In a shorter launch the cost of launching hides the cost of the items.
    if (!ofProgram_ && gpuTime >= 100us && launch.items > 0)
        rise.add(toSeconds(start), toSeconds(gpuTime) / static_cast<double>(launch.items));
}

std::vector<KernelFigures> KernelTracker::figures() const {
    std::vector<KernelFigures> all;
    for (const auto& [index, entry] : kernels_) {
        KernelFigures& figures = all.emplace_back(entry.figures);
        figures.growth = entry.rise.factor();
        if (const auto fellows = entry.bySize.find(figures.itemsInLongest); fellows != entry.bySize.end()) {
            figures.fellows = fellows->second.count;
            figures.usualTime = fellows->second.usualTime();
            figures.growth = std::max(figures.growth, fellows->second.rise.factor());
        }
    }
    std::ranges::stable_sort(all, std::greater{},
                             [](const KernelFigures& kernel) { return kernel.time.longest.value; });
    return all;
}

} // namespace qs
