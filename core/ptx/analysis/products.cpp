#include "core/ptx/analysis/products.hpp"

#include "core/ptx/analysis/constants.hpp"
#include "core/ptx/analysis/instruction_set.hpp"

#include <algorithm>
#include <array>

namespace qs::ptx {
namespace {

bool isFloatWithoutRounding(const Instruction& instruction) {
    const bool isFloat = instruction.type().starts_with(".f") || instruction.type().starts_with(".bf");
    return isFloat && std::ranges::none_of(std::array{".rn", ".rz", ".rm", ".rp"},
                                           [&](const char* mode) { return instruction.has(mode); });
}

/// The approximate functions end in a multiplication that scales their result.
bool isProduct(const Instruction& instruction) {
    const bool isScaled = instruction.type() == ".f32" && (instruction.has(".approx") || instruction.has(".full"));
    return (instruction.root() == "mul" || isScaled) && isFloatWithoutRounding(instruction) &&
           instruction.predicate.empty() && isRegister(instruction.word(0));
}

bool hasConstantFactor(const Instruction& product, const Constants& constants) {
    if (product.operands.size() != 3)
        return false;
    const bool isFirst = constants.isConstant(product.operands[1]);
    if (product.root() == "mul")
        return isFirst || constants.isConstant(product.operands[2]);
    return constants.isLiteral(product.operands[2]) || (isFirst && product.has(".approx") && product.has(".ftz"));
}

bool passesOn(const Instruction& instruction) {
    return (instruction.root() == "mov" || instruction.root() == "neg") && instruction.predicate.empty() &&
           isRegister(instruction.word(0)) && isRegister(instruction.word(1));
}

/// Follows a product from where it is made to all its uses.
class ProductTracer {
public:
    ProductTracer(const Function& function, const ControlFlow& flow)
        : function_(function), flow_(flow), liveness_(function, flow), mentions_(function.blocks.size()) {
        for (const BlockId block : flow.order()) {
            for (std::size_t index = 0; index < function.blocks[block].code.size(); ++index) {
                const RegisterUse use = registersOf(function.blocks[block].code[index]);
                for (const std::string_view name : use.read)
                    mentions_[block][name][index].isRead = true;
                for (const std::string_view name : use.written)
                    mentions_[block][name][index].isWritten = true;
            }
        }
    }

    void trace(Product& product) {
        arrivals_.clear();
        std::set<std::pair<Position, std::string_view>> followed;
        pending_ = {{{product.at.block, product.at.index + 1}, at(product.at).word(0)}};
        while (!pending_.empty()) {
            const Holder holder = pending_.back();
            pending_.pop_back();
            if (followed.emplace(holder.from, holder.name).second)
                follow(holder, product);
        }
        product.isMerged = std::ranges::any_of(arrivals_, [&](const auto& arrival) {
            return arrival.second.size() < flow_.predecessors(arrival.first.first).size();
        });
    }

private:
    struct Mention {
        bool isRead = false;
        bool isWritten = false;
    };

    /// A register that holds the product from some position on.
    struct Holder {
        Position from;
        std::string_view name;
        std::string negation{};
    };

    [[nodiscard]] const Instruction& at(Position position) const {
        return function_.blocks[position.block].code[position.index];
    }

    void follow(const Holder& holder, Product& product) {
        const BlockId block = holder.from.block;
        const std::map<std::size_t, Mention>& mentions = mentions_[block][holder.name];
        for (auto mention = mentions.lower_bound(holder.from.index); mention != mentions.end(); ++mention) {
            if (mention->second.isRead)
                noteUse({block, mention->first}, holder, product);
            if (mention->second.isWritten)
                return;
        }
        for (const BlockId next : function_.blocks[block].end.targets) {
            if (!liveness_.isLive(holder.name, next))
                continue;
            arrivals_[{next, holder.name}].insert(block);
            pending_.push_back({{next, 0}, holder.name, holder.negation});
        }
    }

    void noteUse(Position position, const Holder& holder, Product& product) {
        const Instruction& use = at(position);
        const bool isAddition = (use.root() == "add" || use.root() == "sub") && isFloatWithoutRounding(use) &&
                                use.has(".ftz") == at(product.at).has(".ftz");
        if (passesOn(use)) {
            const std::string flipped = holder.negation.empty() ? use.opcode : "";
            pending_.push_back(
                {{position.block, position.index + 1}, use.word(0), use.root() == "neg" ? flipped : holder.negation});
        } else if (isAddition && (use.word(1) == holder.name) != (use.word(2) == holder.name)) {
            product.additions.push_back({position, use.word(1) == holder.name ? 1U : 2U, holder.negation});
        } else {
            product.otherUses.push_back(position);
        }
    }

    const Function& function_;
    const ControlFlow& flow_;
    Liveness liveness_;
    std::vector<std::map<std::string_view, std::map<std::size_t, Mention>>> mentions_;
    std::vector<Holder> pending_;
    /// For each block that a holder is live in, the predecessors that bring the product.
    std::map<std::pair<BlockId, std::string_view>, std::set<BlockId>> arrivals_;
};

} // namespace

std::vector<Product> productsIn(const Function& function, const ControlFlow& flow) {
    std::vector<Product> products;
    for (const BlockId block : flow.order())
        for (std::size_t index = 0; index < function.blocks[block].code.size(); ++index)
            if (isProduct(function.blocks[block].code[index]))
                products.push_back({.at = {block, index}});
    if (products.empty())
        return products;
    const Constants constants(function, flow);
    ProductTracer tracer(function, flow);
    for (Product& product : products) {
        product.hasConstantFactor =
            hasConstantFactor(function.blocks[product.at.block].code[product.at.index], constants);
        tracer.trace(product);
    }
    return products;
}

} // namespace qs::ptx
