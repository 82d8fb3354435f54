#include "core/ptx/passes/saved_state.hpp"

#include "core/base/error.hpp"
#include "core/ptx/passes/runtime_calls.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace qs::ptx {
namespace {

constexpr std::uint64_t kWordBytes = sizeof(std::uint32_t);
/// More than a thread's local memory or a block's shared memory can be.
constexpr std::uint64_t kMostBytes = 1 << 20;

std::string localText(Direction direction, const Variable& local, std::uint64_t offset) {
    const char* move = direction == Direction::Save ? "ld.local.b32 word, [at]; st.global.b32 [saved], word;"
                                                    : "ld.global.b32 word, [saved]; st.local.b32 [at], word;";
    return fmt::format(R"({{
        .reg .b64 at, saved; .reg .b32 word, left; .reg .pred more;
        mov.u64 at, {0}; add.u64 saved, record, {1}; mov.u32 left, {2};
    next: .pragma "nounroll";
        {3}
        add.u64 at, at, 4; add.u64 saved, saved, {4}; sub.u32 left, left, 1;
        setp.ne.u32 more, left, 0; @more bra next;
    }})",
                       local.name, offset, local.bytes / kWordBytes, move, SavedLayout::kWordStride);
}

std::string registerText(Direction direction, const std::string& name, const std::string& type, std::uint64_t offset) {
    const bool saves = direction == Direction::Save;
    if (type == ".pred" && saves)
        return fmt::format("selp.b32 low, 1, 0, {}; st.global.b32 [record+{}], low;\n", name, offset);
    if (type == ".pred")
        return fmt::format("ld.global.b32 low, [record+{1}]; setp.ne.b32 {0}, low, 0;\n", name, offset);
    const std::uint64_t second = offset + SavedLayout::kWordStride;
    const std::uint64_t bits = 8 * bytesOfType(type);
    if (bits == 64 && saves)
        return fmt::format(
            "mov.b64 {{low, high}}, {}; st.global.b32 [record+{}], low; st.global.b32 [record+{}], high;\n", name,
            offset, second);
    if (bits == 64)
        return fmt::format(
            "ld.global.b32 low, [record+{1}]; ld.global.b32 high, [record+{2}]; mov.b64 {0}, {{low, high}};\n", name,
            offset, second);
    return saves ? fmt::format("st.global.b{} [record+{}], {};\n", bits, offset, name)
                 : fmt::format("ld.global.b{} {}, [record+{}];\n", bits, name, offset);
}

} // namespace

SavedState::SavedState(Program& program) : kernel_(program.kernel) {
    for (auto& [name, variable] : program.kernel.variables) {
        if (variable.space != Space::Local || variable.bytes == 0)
            continue;
        requireIntact(variable.bytes < kMostBytes, "a local variable is too large");
        variable.bytes = roundUp(variable.bytes, kWordBytes);
        variable.alignment = std::max(variable.alignment, kWordBytes);
        variable.isArray = true;
        locals_.push_back(variable);
    }

    sharedText_ = R"(
        .reg .b64 saved, at, address; .reg .b32 first, stride, isSaving, bytes;
        ld.param.b64 saved, [queuescope_saved]; ld.param.b32 first, [queuescope_first];
        ld.param.b32 stride, [queuescope_stride]; ld.param.b32 isSaving, [queuescope_is_saving];
    )";
    const auto copy = [&](const std::string& name, const std::string& bytes) {
        hasShared_ = true;
        sharedText_ += fmt::format("add.u64 at, saved, {}; cvta.shared.u64 address, {}; mov.u32 bytes, {};\n",
                                   layout_.sharedBytes, name, bytes);
        sharedText_ +=
            callText("queuescope_copy",
                     {{64, "at"}, {64, "address"}, {32, "bytes"}, {32, "first"}, {32, "stride"}, {32, "isSaving"}});
    };
    const Variable* dynamic = nullptr; // All arrays of no stated size are the same memory.
    for (const auto& [name, variable] : program.variables) {
        if (variable.space != Space::Shared)
            continue;
        if (variable.bytes == 0) {
            dynamic = dynamic == nullptr || variable.alignment < dynamic->alignment ? &variable : dynamic;
            continue;
        }
        requireIntact(variable.bytes < kMostBytes, "a shared variable is too large");
        copy(name, std::to_string(variable.bytes));
        layout_.sharedBytes += static_cast<std::uint32_t>(roundUp(variable.bytes, SavedLayout::kSharedAlignment));
    }
    if (dynamic != nullptr)
        copy(dynamic->name, "%dynamic_smem_size");
}

std::string SavedState::threadText(Direction direction, const Registers& registers) {
    std::string text = ".reg .b32 low, high;\n";
    std::uint64_t words = 1;
    for (const Variable& local : locals_) {
        text += localText(direction, local, words * SavedLayout::kWordStride);
        words += local.bytes / kWordBytes;
    }
    for (const std::string& name : registers) {
        const auto declared = kernel_.registers.find(name);
        requireIntact(declared != kernel_.registers.end(), "a register is not declared");
        text += registerText(direction, name, declared->second, words * SavedLayout::kWordStride);
        words += bytesOfType(declared->second) > kWordBytes ? 2 : 1;
    }
    layout_.threadWords = std::max(layout_.threadWords, static_cast<std::uint32_t>(words));
    return text;
}

} // namespace qs::ptx
