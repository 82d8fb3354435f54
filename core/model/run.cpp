#include "core/model/run.hpp"

#include <map>

namespace qs {

void shareSteeringLog(Run& run) {
    if (!run.state.steering)
        return;
    std::map<std::uint32_t, Nanos> split;
    for (const SteeredKernel& kernel : run.state.steering->kernels)
        if ((kernel.isPausable || kernel.splitLaunches > 0) && !kernel.obstacle)
            split[kernel.kernel] = kernel.leastPart;
    for (Segment& segment : run.segments) {
        segment.splitKernels.clear();
        for (const KernelFigures& kernel : segment.figures.kernels)
            if (const auto found = split.find(kernel.kernel); found != split.end())
                segment.splitKernels.insert(*found);
        segment.holdsAlwaysLasted = run.state.steering->waitsGivenUp == 0;
    }
}

Run outlineOf(const Run& run) {
    Run outline{.started = run.started,
                .programVersion = run.programVersion,
                .machine = run.machine,
                .tables = run.tables,
                .counters = run.counters,
                .state = run.state};
    for (const SegmentOutline& segment : run.segments)
        outline.segments.push_back({segment, Traces()});
    return outline;
}

std::vector<KernelFigures> kernelsOfRun(const Run& run) {
    std::vector<KernelFigures> all;
    std::map<std::uint32_t, std::size_t> places;
    for (const Segment& segment : run.segments) {
        for (const KernelFigures& kernel : segment.figures.kernels) {
            const auto [place, isNew] = places.try_emplace(kernel.kernel, all.size());
            KernelFigures& sum = isNew ? all.emplace_back() : all[place->second];
            sum.kernel = kernel.kernel;
            if (kernel.time.longest.value > sum.time.longest.value) {
                sum.longestAt = kernel.longestAt;
                sum.itemsInLongest = kernel.itemsInLongest;
                sum.shapeOfLongest = kernel.shapeOfLongest;
            }
            sum.time.longest.offer(kernel.time.longest.value, kernel.time.longest.at);
            sum.time.count += kernel.time.count;
            sum.time.total = std::min(sum.time.total + kernel.time.total, kTimeHorizon);
            sum.items += kernel.items;
        }
    }
    std::ranges::stable_sort(all, std::greater{},
                             [](const KernelFigures& kernel) { return kernel.time.longest.value; });
    return all;
}

std::string throttleWords(std::uint32_t reasons) {
    std::string words;
    for (const auto& [bit, word] : {std::pair{ThrottleIdle, "idleness"},
                                    {ThrottlePower, "the power limit"},
                                    {ThrottleHeat, "heat"},
                                    {ThrottleSetting, "a clock setting"},
                                    {ThrottleHardware, "a hardware slowdown"}})
        if ((reasons & bit) != 0)
            words.append(words.empty() ? "" : ", ").append(word);
    return words;
}

} // namespace qs
