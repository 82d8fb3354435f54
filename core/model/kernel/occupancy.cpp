#include "core/model/kernel/occupancy.hpp"

namespace qs {
namespace {

/// What one multiprocessor holds, by the CUDA programming guide.
struct Capacity {
    unsigned fromArchitecture;
    std::uint64_t warps;
    std::uint64_t blocks;
    std::uint64_t sharedKiB;
};

constexpr std::array<Capacity, 10> kCapacities{{{120, 48, 32, 100},
                                                {90, 64, 32, 228},
                                                {89, 48, 24, 100},
                                                {86, 48, 16, 100},
                                                {80, 64, 32, 164},
                                                {75, 32, 16, 64},
                                                {61, 64, 32, 96},
                                                {53, 64, 32, 64},
                                                {52, 64, 32, 96},
                                                {0, 64, 32, 64}}};

} // namespace

std::uint64_t multiprocessorsOf(const Conditions& card) {
    constexpr unsigned kOfLargeCard = 132;
    return card.multiprocessors > 0U ? *card.multiprocessors : kOfLargeCard;
}

std::uint64_t blocksInWave(const LaunchShape& shape, const Conditions& card) {
    constexpr std::uint64_t kWarp = 32;
    constexpr std::uint64_t kRegisters = 64 << 10;
    constexpr std::uint64_t kRegisterStep = 8;
    const unsigned architecture = card.architecture.value_or(90);
    const Capacity& most =
        *std::ranges::find_if(kCapacities, [&](const Capacity& each) { return each.fromArchitecture <= architecture; });
    const std::uint64_t warps = ((shape.threadsInBlock() > 0 ? shape.threadsInBlock() : 256) + kWarp - 1) / kWarp;
    const std::uint64_t registers =
        std::max<std::uint64_t>((shape.registers + kRegisterStep - 1) / kRegisterStep, 1) * kRegisterStep;
    // From Ampere on, the system keeps 1 KiB for each block.
    const std::uint64_t sharedKiB = std::max(shape.sharedKiB + (architecture >= 80 ? 1 : 0), 1);
    const std::uint64_t blocks = std::min(
        {most.blocks, most.warps / warps, kRegisters / (registers * kWarp * warps), most.sharedKiB / sharedKiB});
    return std::max<std::uint64_t>(blocks, 1) * multiprocessorsOf(card);
}

} // namespace qs
