#include "core/ptx/passes/split_at_collectives.hpp"

#include "core/ptx/analysis/instruction_set.hpp"

#include <numeric>
#include <set>

namespace qs::ptx {
namespace {

/// The positions of one block's warp instructions that have one opcode and one mask.
struct Run {
    BlockId block = 0;
    std::string opcode;
    std::string mask;
    std::vector<std::size_t> positions{};
};

/// The registers that only ever hold one constant. Compilers load each instruction's mask anew.
std::map<std::string_view, std::optional<std::int64_t>> constantsIn(const Function& kernel) {
    std::map<std::string_view, std::optional<std::int64_t>> constants;
    for (const BasicBlock& block : kernel.blocks) {
        for (const Instruction& instruction : block.code) {
            const bool isMove = instruction.root() == "mov" && instruction.operands.size() == 2;
            const std::optional<std::int64_t> value = isMove ? integerIn(instruction.operands[1]) : std::nullopt;
            for (const std::string_view name : registersOf(instruction).written)
                if (const auto [known, isNew] = constants.emplace(name, value); !isNew && known->second != value)
                    known->second = std::nullopt;
        }
    }
    return constants;
}

std::vector<Run> warpRunsIn(const Function& kernel) {
    const auto constants = constantsIn(kernel);
    std::vector<Run> runs;
    for (BlockId block = 0; block < kernel.blocks.size(); ++block) {
        std::map<std::string, std::size_t> open; // The latest run of each opcode.
        const std::vector<Instruction>& code = kernel.blocks[block].code;
        for (std::size_t position = 0; position < code.size(); ++position) {
            const Instruction& instruction = code[position];
            if (collectiveOf(instruction) == Collective::Warp) {
                const std::string opcode = instruction.has(".aligned") ? ".aligned" : instruction.opcode;
                std::string mask = memberMaskOf(instruction);
                if (const auto known = constants.find(mask); known != constants.end() && known->second)
                    mask = std::to_string(*known->second);
                if (!open.contains(opcode) || runs[open[opcode]].mask != mask) {
                    open[opcode] = runs.size();
                    runs.push_back({block, opcode, mask});
                }
                runs[open[opcode]].positions.push_back(position);
            }
            for (const std::string_view name : registersOf(instruction).written)
                std::erase_if(open, [&](const auto& entry) { return runs[entry.second].mask == name; });
        }
    }
    return runs;
}

/// From Volta on, lanes in different branches can meet at two instructions with the same opcode. Both must then have
/// a guard, or neither. So guards recur with a period that divides the length of every run of that opcode. All lanes
/// are at the same `.aligned` instruction, so a run of those needs only one.
void addWarpGuards(const Function& kernel, std::vector<std::set<std::size_t>>& starts) {
    const std::vector<Run> runs = warpRunsIn(kernel);
    std::map<std::string, std::size_t> periods;
    for (const Run& run : runs)
        periods[run.opcode] = std::gcd(periods[run.opcode], run.positions.size());
    for (const Run& run : runs) {
        const std::size_t period = run.opcode == ".aligned" ? run.positions.size() : periods[run.opcode];
        for (std::size_t index = 0; index < run.positions.size(); index += period)
            starts[run.block].insert(run.positions[index]);
    }
}

void addOtherGuards(const BasicBlock& block, std::set<std::size_t>& starts) {
    bool isWarpWhole = false;
    for (std::size_t position = 0; position < block.code.size(); ++position) {
        const Collective kind = collectiveOf(block.code[position]);
        if (kind == Collective::Barrier || (kind == Collective::Lockstep && !isWarpWhole)) {
            starts.insert(position);
            isWarpWhole = true;
        }
    }
}

} // namespace

Collectives splitAtCollectives(Function& kernel) {
    Collectives collectives;
    std::vector<std::set<std::size_t>> starts(kernel.blocks.size());
    addWarpGuards(kernel, starts);
    for (BlockId block = 0; block < starts.size(); ++block) {
        addOtherGuards(kernel.blocks[block], starts[block]);
        for (auto position = starts[block].rbegin(); position != starts[block].rend(); ++position) {
            const BlockId guarded = kernel.split(block, *position);
            collectives[guarded] = collectiveOf(kernel.blocks[guarded].code.front());
            if (collectives[guarded] == Collective::Barrier)
                kernel.split(guarded, 1);
        }
    }
    return collectives;
}

} // namespace qs::ptx
