#pragma once

#include "core/ptx/analysis/liveness.hpp"
#include "core/ptx/passes/program.hpp"
#include "core/ptx/runtime/protocol.hpp"

namespace qs::ptx {

enum class Direction : std::uint8_t { Save, Restore };

/// Lays out what a pause saves, and writes the text that copies it. A thread's words are its site's number, its local
/// memory, and then the site's registers.
class SavedState {
public:
    /// Widens the kernel's local variables to whole words.
    explicit SavedState(Program& program);

    /// Copies a thread's state to or from the address in the register `record`.
    std::string threadText(Direction direction, const Registers& registers);
    /// The body of queuescope_copy_shared.
    [[nodiscard]] const std::string& sharedText() const { return sharedText_; }
    [[nodiscard]] bool hasShared() const { return hasShared_; }
    /// Large enough for every thread that threadText was asked about.
    [[nodiscard]] SavedLayout layout() const { return layout_; }

private:
    const Function& kernel_;
    std::vector<Variable> locals_;
    std::string sharedText_;
    bool hasShared_ = false;
    SavedLayout layout_{};
};

} // namespace qs::ptx
