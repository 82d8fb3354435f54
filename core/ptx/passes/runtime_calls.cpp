#include "core/ptx/passes/runtime_calls.hpp"

#include "core/ptx/passes/inline_calls.hpp"
#include "core/ptx/runtime/device_runtime.hpp"
#include "core/ptx/syntax/parser.hpp"

namespace qs::ptx {
namespace {

constexpr std::string_view kCopyShared = "queuescope_copy_shared";
constexpr std::string_view kCopySharedParameters =
    ".param .b64 queuescope_saved, .param .b32 queuescope_first, .param .b32 queuescope_stride, "
    ".param .b32 queuescope_is_saving";

/// Never destroyed: a program's thread may launch a kernel while the process exits.
const Functions& runtimeFunctions() {
    static const Functions& functions = *new Functions([] {
        Functions parsed;
        for (const auto& [name, text] : Module(static_cast<const char*>(deviceRuntimePtx())).functions)
            parsed.emplace(name, parseFunction(text, fmt::format("q{}", parsed.size())));
        return parsed;
    }());
    return functions;
}

/// `setUp` has already declared and written the parameters in `names`.
std::string sequenceText(std::string setUp, std::string names, std::string_view function,
                         const std::vector<Passed>& arguments, const Passed& result) {
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        setUp += fmt::format(".param .b{0} argument{1}; st.param.b{0} [argument{1}], {2};", arguments[index].bits,
                             index, arguments[index].value);
        names += fmt::format("{}argument{}", names.empty() ? "" : ", ", index);
    }
    if (result.bits == 0)
        return fmt::format("{{ {} call {}, ({}); }}\n", setUp, function, names);
    return fmt::format("{{ {0} .param .b{3} result; call (result), {1}, ({2}); ld.param.b{3} {4}, [result]; }}\n",
                       setUp, function, names, result.bits, result.value);
}

} // namespace

std::string callText(std::string_view function, const std::vector<Passed>& arguments, const Passed& result) {
    return sequenceText("", "", function, arguments, result);
}

std::string partCallText(std::string_view function, const std::vector<Passed>& arguments, const Passed& result) {
    constexpr std::size_t kWords = sizeof(Part) / sizeof(std::uint64_t);
    std::string setUp = fmt::format(".reg .b64 word<{}>; .param .align 8 .b8 part[{}];", kWords, sizeof(Part));
    for (std::size_t word = 0; word < kWords; ++word)
        setUp += fmt::format("ld.param.b64 word{}, [{}+{}];", word, kPartParameter, word * sizeof(std::uint64_t));
    for (std::size_t word = 0; word < kWords; ++word)
        setUp += fmt::format("st.param.b64 [part+{}], word{};", word * sizeof(std::uint64_t), word);
    return sequenceText(setUp, "part", function, arguments, result);
}

void linkRuntime(Program& program, SavedLayout layout, std::string_view copyShared) {
    Functions runtime = runtimeFunctions();
    Function& generated = runtime[std::string(kCopyShared)];
    generated = parseFragment(copyShared, "qs");
    generated.text = {.name = kCopyShared, .parameters = kCopySharedParameters, .body = ""};
    for (auto& [name, function] : runtime) {
        rewriteInstructions(function, [&](Instruction instruction, std::vector<Instruction>& code) {
            if (instruction.word(1) == "queuescope_thread_words")
                instruction.operands[1] = {std::to_string(layout.threadWords)};
            else if (instruction.word(1) == "queuescope_shared_bytes")
                instruction.operands[1] = {std::to_string(layout.sharedBytes)};
            code.push_back(std::move(instruction));
        });
    }
    // A thread that leaves has nothing to keep in registers, so that call costs nothing, and every exit makes it.
    const std::string leave = "queuescope_leave";
    const auto isInlined = [&](const std::string& name) { return runtime.contains(name) && name != leave; };
    inlineCalls(program.kernel, runtime, isInlined);
    Function leaving = runtime.at(leave);
    inlineCalls(leaving, runtime, isInlined);
    program.functions.emplace(leave, std::move(leaving));
}

} // namespace qs::ptx
