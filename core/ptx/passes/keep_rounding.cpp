#include "core/ptx/passes/keep_rounding.hpp"

#include "core/ptx/analysis/counted_loop.hpp"
#include "core/ptx/analysis/instruction_set.hpp"
#include "core/ptx/refusal.hpp"
#include "core/ptx/syntax/parser.hpp"
#include "core/ptx/syntax/printer.hpp"

#include <algorithm>
#include <span>

namespace qs::ptx {
namespace {

/// Collects changes to products, and adds the new code at the end, so that positions stay valid meanwhile.
class ProductEdits {
public:
    explicit ProductEdits(Function& function) : function_(function) {}

    [[nodiscard]] Instruction& at(Position position) const {
        return function_.blocks[position.block].code[position.index];
    }

    void pin(const Product& product) {
        Instruction& made = at(product.at);
        // An approximate function takes no mode. A multiplication by one does, and the assembler then drops that.
        if (made.root() == "mul")
            made.opcode.insert(sizeof "mul" - 1, ".rn");
        else
            emit(before_[{product.at.block, product.at.index + 1}], "mul.rn.f32 {0}, {0}, 0f3F800000;", made.word(0));
    }

    void repeatAtAdditions(const Product& product) {
        Instruction again = at(product.at);
        const std::string type = fmt::format(".b{}", 8 * bytesOfType(again.type()));
        // The factors' registers may be reused on the way, so they are copied.
        for (std::size_t factor = 1; factor < again.operands.size(); ++factor) {
            if (!isRegister(again.word(factor)))
                continue;
            const std::string kept = function_.addRegister(type);
            emit(before_[product.at], "mov{} {}, {};", type, kept, again.word(factor));
            again.operands[factor] = {kept};
        }
        for (const Addition& addition : product.additions) {
            again.operands[0] = {function_.addRegister(type)};
            before_[addition.at].push_back(again);
            if (!addition.negation.empty())
                emit(before_[addition.at], "{0} {1}, {1};", addition.negation, again.word(0));
            newOperands_.emplace_back(addition, again.operands[0]);
        }
    }

    void apply() {
        for (const auto& [addition, operand] : newOperands_)
            at(addition.at).operands[addition.operand] = operand;
        for (auto added = before_.rbegin(); added != before_.rend(); ++added) {
            std::vector<Instruction>& code = function_.blocks[added->first.block].code;
            code.insert(code.begin() + static_cast<std::ptrdiff_t>(added->first.index), added->second.begin(),
                        added->second.end());
        }
    }

private:
    Function& function_;
    std::map<Position, std::vector<Instruction>> before_;
    std::vector<std::pair<Addition, Operand>> newOperands_;
};

/// Whether the end of a block, or an instruction that `divides`, lies between the product and an addition.
bool crosses(const Function& function, const Product& product, const auto& divides) {
    return std::ranges::any_of(product.additions, [&](const Addition& addition) {
        if (addition.at.block != product.at.block || addition.at < product.at)
            return true;
        const std::span<const Instruction> code = function.blocks[product.at.block].code;
        return std::ranges::any_of(code.subspan(product.at.index, addition.at.index - product.at.index), divides);
    });
}

bool isCall(const Instruction& instruction) {
    return instruction.root() == "call";
}

bool isFusable(const Function& function, const Product& product) {
    return !product.additions.empty() && product.otherUses.empty() && !product.isMerged &&
           (product.hasConstantFactor || !crosses(function, product, isCall));
}

/// The function that a `st.param` passes its value to. Empty where it stores a result.
std::string receiverOf(const Function& function, Position store) {
    const auto rest = std::span(function.blocks[store.block].code).subspan(store.index);
    const auto call = std::ranges::find_if(rest, isCall);
    return call != rest.end() ? Call(*call).callee : "";
}

bool mayBeFollowed(const Function& function, const Product& product, const std::set<std::string>& calledOnce) {
    return product.hasConstantFactor && !product.otherUses.empty() &&
           std::ranges::all_of(product.otherUses, [&](Position use) {
               return function.blocks[use.block].code[use.index].has(".param") &&
                      calledOnce.contains(receiverOf(function, use));
           });
}

bool isCarriedIn(const Product& product, const ControlFlow& flow, const Loop& loop) {
    return product.isMerged && flow.contains(loop, product.at.block) &&
           std::ranges::any_of(product.additions,
                               [&](const Addition& use) { return flow.contains(loop, use.at.block); }) &&
           std::ranges::none_of(product.otherUses, [&](Position use) { return flow.contains(loop, use.block); });
}

/// Whether the assembler may fuse it into the next turn of a loop whose length is not known. The copy leaves such a
/// loop in a form that unrolls in the same way. How a constant number of turns unrolls depends on the code around.
bool isLeftToUnrolling(const Function& function, const ControlFlow& flow, const Product& product) {
    const Loop* loop = flow.loopOf(product.at.block);
    if (loop == nullptr || !isCarriedIn(product, flow, *loop) || !mayBeUnrolled(function, flow, *loop))
        return false;
    const std::optional<CountedLoop> counted = asCounted(function, flow, *loop);
    return counted && !counted->turns;
}

/// A value that is passed to a function, or returned, may meet an addition there.
bool mayReachAddition(const Function& function, const Product& product) {
    return !product.additions.empty() || std::ranges::any_of(product.otherUses, [&](Position use) {
        return function.blocks[use.block].code[use.index].has(".param");
    });
}

} // namespace

void pinAllProducts(Function& function) {
    ProductEdits edits(function);
    for (const Product& product : productsIn(function, ControlFlow(function)))
        edits.pin(product);
    edits.apply();
}

void settleProducts(Function& function, const std::set<std::string>& calledOnce, SettledProducts& settled) {
    const ControlFlow flow(function);
    const std::vector<Product> products = productsIn(function, flow);
    std::map<Position, std::vector<const Product*>> productsAt;
    for (const Product& product : products)
        for (const Addition& addition : product.additions)
            productsAt[addition.at].push_back(&product);
    const auto hasRival = [&](const Product& product, const auto& fits) {
        return std::ranges::any_of(product.additions, [&](const Addition& addition) {
            return std::ranges::any_of(productsAt[addition.at], [&](const Product* other) {
                return other != &product && fits(*other, addition.at.block);
            });
        });
    };
    const auto mayPause = [](const Instruction& each) {
        return isCall(each) || collectiveOf(each) != Collective::None;
    };

    ProductEdits edits(function);
    const auto keepUnfused = [&](const Product& product) {
        settled.unfused.insert(edits.at(product.at).source);
        edits.pin(product);
    };
    for (const Product& product : products) {
        if (!isFusable(function, product)) {
            if (mayBeFollowed(function, product, calledOnce))
                settled.passed.insert(edits.at(product.at).source);
            else if (mayReachAddition(function, product) && !isLeftToUnrolling(function, flow, product))
                keepUnfused(product);
            continue;
        }
        if (!crosses(function, product, mayPause))
            continue;
        // Each repeat has one use, and so could win an addition that the product itself does not. Unrolling gives a
        // product from outside the loop more uses, too.
        const bool isShared = product.additions.size() > 1;
        const auto wins = [&](const Product& other, BlockId) {
            return isShared && isFusable(function, other) && other.additions.size() == 1;
        };
        const auto mayWin = [&](const Product& other, BlockId block) {
            const Loop* loop = flow.loopOf(block);
            return (isShared && isFusable(function, other)) ||
                   (loop != nullptr && !flow.contains(*loop, product.at.block) &&
                    (isCarriedIn(other, flow, *loop) ||
                     (isFusable(function, other) && flow.contains(*loop, other.at.block))) &&
                    mayBeUnrolled(function, flow, *loop));
        };
        if (hasRival(product, wins))
            keepUnfused(product);
        else if (hasRival(product, mayWin)) // No check would help: it is the rival that may fuse differently.
            throw Refusal(Refusal::Reason::Rounding, textOf(edits.at(product.at)));
        else
            edits.repeatAtAdditions(product);
    }
    edits.apply();
}

void settlePassedProducts(Function& function, SettledProducts& settled) {
    if (settled.passed.empty())
        return;
    ProductEdits edits(function);
    for (const Product& product : productsIn(function, ControlFlow(function))) {
        const Instruction& made = edits.at(product.at);
        if (!settled.passed.contains(made.source))
            continue;
        if (isFusable(function, product))
            throw Refusal(Refusal::Reason::Rounding, textOf(made));
        settled.unfused.insert(made.source);
        edits.pin(product);
    }
    edits.apply();
}

bool carriesProduct(const std::vector<Product>& products, const ControlFlow& flow, const Loop& loop) {
    return std::ranges::any_of(products, [&](const Product& product) { return isCarriedIn(product, flow, loop); });
}

} // namespace qs::ptx
