#include "core/ptx/passes/program.hpp"

#include "core/ptx/syntax/parser.hpp"

#include <algorithm>

namespace qs::ptx {

std::string Program::loadLink(const Link& link, Function& function, std::vector<Instruction>& code) {
    const auto index = static_cast<std::size_t>(std::ranges::find(links, link) - links.begin());
    if (index == links.size())
        links.push_back(link);
    std::string value = function.addRegister(".b64");
    emit(code, "ld{}.u64 {}, [{}+{}];", linkSpace == Space::Constant ? ".const" : ".global.nc", value, kLinkTable,
         index * sizeof(std::uint64_t));
    return value;
}

std::vector<const Function*> Program::functionsCalled() const {
    std::set<std::string> seen;
    std::vector<const Function*> called{&kernel};
    for (std::size_t index = 0; index < called.size(); ++index)
        for (const std::string& name : calleesOf(*called[index]))
            if (seen.insert(name).second)
                called.push_back(&functions.at(name));
    called.erase(called.begin());
    return called;
}

std::set<std::string> calleesOf(const Function& function) {
    std::set<std::string> callees;
    for (const BasicBlock& block : function.blocks)
        for (const Instruction& instruction : block.code)
            if (instruction.root() == "call")
                callees.insert(Call(instruction).callee);
    return callees;
}

} // namespace qs::ptx
