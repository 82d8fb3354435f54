#include "core/ptx/analysis/liveness.hpp"

#include "core/ptx/analysis/instruction_set.hpp"

#include <algorithm>

namespace qs::ptx {
namespace {

struct Mentions {
    std::vector<BlockId> readFirst; ///< The blocks that read the register before they write it.
    std::vector<BlockId> written;
};

std::map<std::string_view, Mentions> mentionsIn(const Function& function, const ControlFlow& flow) {
    std::map<std::string_view, Mentions> mentions;
    for (const BlockId block : flow.order()) {
        const auto read = [&](std::string_view name) {
            Mentions& found = mentions[name];
            if (found.written.empty() || found.written.back() != block)
                found.readFirst.push_back(block);
        };
        for (const Instruction& instruction : function.blocks[block].code) {
            const RegisterUse use = registersOf(instruction);
            std::ranges::for_each(use.read, read);
            for (const std::string_view name : use.written)
                mentions[name].written.push_back(block);
        }
        if (const std::string& condition = function.blocks[block].end.condition; isRegister(condition))
            read(condition);
    }
    return mentions;
}

} // namespace

std::map<std::string_view, unsigned> writesIn(const Function& function, const ControlFlow& flow) {
    std::map<std::string_view, unsigned> writes;
    for (const BlockId block : flow.order())
        for (const Instruction& instruction : function.blocks[block].code)
            for (const std::string_view name : registersOf(instruction).written)
                ++writes[name];
    return writes;
}

/// Walks back from each read to the writes, one register at a time, so the cost is that of the answer.
Liveness::Liveness(const Function& function, const ControlFlow& flow) : liveAt_(function.blocks.size()) {
    std::vector<std::size_t> lastWriteOf(function.blocks.size(), SIZE_MAX);
    for (auto& [name, mentions] : mentionsIn(function, flow)) {
        if (mentions.readFirst.empty())
            continue;
        const std::size_t index = names_.size();
        names_.emplace_back(name);
        for (const BlockId block : mentions.written)
            lastWriteOf[block] = index;
        for (std::vector<BlockId>& pending = mentions.readFirst; !pending.empty();) {
            const BlockId block = pending.back();
            pending.pop_back();
            if (!liveAt_[block].empty() && liveAt_[block].back() == index)
                continue;
            liveAt_[block].push_back(index);
            std::ranges::copy_if(flow.predecessors(block), std::back_inserter(pending),
                                 [&](BlockId before) { return lastWriteOf[before] != index; });
        }
    }
}

Registers Liveness::atStartOf(BlockId block) const {
    Registers live;
    for (const std::size_t index : liveAt_[block])
        live.insert(live.end(), names_[index]);
    return live;
}

bool Liveness::isLive(std::string_view name, BlockId block) const {
    const auto found = std::lower_bound(names_.begin(), names_.end(), name);
    return found != names_.end() && *found == name &&
           std::ranges::binary_search(liveAt_[block], static_cast<std::size_t>(found - names_.begin()));
}

} // namespace qs::ptx
