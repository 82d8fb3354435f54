#include "tests/pausing/speed.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace qs::test {

Speed speedOf(const OriginalModule& module, const LongKernel& kernel, const std::vector<Nanos>& budgets,
              const ptx::CopyOptions& options) {
    constexpr int kRounds = 2;
    const auto contents = [&] {
        std::vector<std::vector<char>> all;
        for (const auto& [address, bytes] : kernel.outputs)
            all.push_back(downloaded<char>(address, bytes));
        return all;
    };
    const std::vector<std::vector<char>> before = contents();
    const auto reset = [&] {
        for (std::size_t index = 0; index < before.size(); ++index)
            upload(kernel.outputs[index].first, before[index]);
    };

    const LoadedCopy copy(module, kernel.name, module.copyOf(kernel.name, options));
    Speed speed{.original = Nanos::max(),
                .originalRegisters = attributeOf(module.function(kernel.name), CU_FUNC_ATTRIBUTE_NUM_REGS),
                .copyRegisters = attributeOf(copy.function(), CU_FUNC_ATTRIBUTE_NUM_REGS)};
    for (int round = 0; round < kRounds; ++round) {
        reset();
        speed.original = std::min(speed.original, module.run(kernel.name, kernel.launch));
    }
    const std::vector<std::vector<char>> wanted = contents();
    for (const Nanos budget : budgets) {
        SpeedAtBudget& result = speed.budgets.emplace_back();
        for (int round = 0; round < kRounds; ++round) {
            reset();
            const PausedRun run = copy.run(kernel.launch, {[&] { return budget; }});
            speed.savedBytes = run.savedBytes;
            result.kept = std::max(result.kept, ratio(speed.original, run.total));
            result.longestPart = std::max(result.longestPart, std::ranges::max(run.parts));
            result.isSame &= contents() == wanted;
        }
    }
    reset();
    return speed;
}

std::string textOf(const Speed& speed) {
    std::string text = fmt::format("{:4.0f} ms", toMillis(speed.original));
    for (const SpeedAtBudget& result : speed.budgets)
        text += fmt::format(" | {:5.1f}% kept, longest {:5.1f} ms{}", 100 * result.kept, toMillis(result.longestPart),
                            result.isSame ? "" : " OUTPUT DIFFERS");
    return text + fmt::format(" | {} to {} registers, {:.0f} MB saved", speed.originalRegisters, speed.copyRegisters,
                              static_cast<double>(speed.savedBytes) / 1e6);
}

} // namespace qs::test
