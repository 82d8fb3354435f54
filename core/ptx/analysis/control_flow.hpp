#pragma once

#include "core/ptx/syntax/function.hpp"

namespace qs::ptx {

/// One flag for each block of a function.
using BlockSet = std::vector<bool>;

struct Edge {
    BlockId from = 0;
    BlockId to = 0;

    bool operator==(const Edge&) const = default;
};

/// A natural loop: every path into it goes through its header.
struct Loop {
    BlockId header = 0;
    std::vector<BlockId> latches{}; ///< The blocks that branch back to the header.
    std::vector<BlockId> blocks{};  ///< In reverse postorder, with those of its inner loops.
    std::optional<std::size_t> parent{};
    bool isInnermost = true;
};

/// Predecessors, dominators and loops. It describes the function as it was when this was made.
class ControlFlow {
public:
    explicit ControlFlow(const Function& function);

    /// The blocks that can be reached, in reverse postorder.
    [[nodiscard]] const std::vector<BlockId>& order() const { return order_; }
    [[nodiscard]] std::size_t rankOf(BlockId block) const { return rank_[block]; }
    [[nodiscard]] const std::vector<BlockId>& predecessors(BlockId block) const { return predecessors_[block]; }
    /// The nearest other block that every path to this one goes through. The first block has itself.
    [[nodiscard]] BlockId dominatorOf(BlockId block) const { return dominator_[block]; }
    /// A block dominates itself.
    [[nodiscard]] bool dominates(BlockId first, BlockId second) const;

    /// Outer loops come before their inner ones.
    [[nodiscard]] const std::vector<Loop>& loops() const { return loops_; }
    /// The innermost loop that holds the block, or null.
    [[nodiscard]] const Loop* loopOf(BlockId block) const;
    [[nodiscard]] bool contains(const Loop& loop, BlockId block) const;
    /// The predecessors of its header that are outside it.
    [[nodiscard]] std::vector<BlockId> entriesOf(const Loop& loop) const;
    [[nodiscard]] std::vector<Edge> exitsOf(const Loop& loop) const;
    /// Every cycle has one of these, a cycle with several ways in too.
    [[nodiscard]] const std::vector<Edge>& backEdges() const { return backEdges_; }

    /// These blocks and all that can run after them.
    [[nodiscard]] BlockSet reachedFrom(std::vector<BlockId> blocks) const;
    /// These blocks and all that can run before them.
    [[nodiscard]] BlockSet leadingTo(std::vector<BlockId> blocks) const;

private:
    void findDominators();
    void findLoops();

    std::vector<BlockId> order_;
    std::vector<std::size_t> rank_;
    std::vector<std::vector<BlockId>> predecessors_;
    std::vector<std::vector<BlockId>> successors_;
    std::vector<BlockId> dominator_;
    std::vector<Edge> backEdges_;
    std::vector<Loop> loops_;
    std::vector<std::optional<std::size_t>> innermost_;
};

} // namespace qs::ptx
