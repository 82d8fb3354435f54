#pragma once

// Calls of runtime/device_runtime.cu from the code that the passes write.

#include "core/ptx/passes/program.hpp"
#include "core/ptx/runtime/protocol.hpp"

namespace qs::ptx {

/// The name of the copy's last parameter.
inline constexpr std::string_view kPartParameter = "queuescope_part";

/// A register or a constant, with its width.
struct Passed {
    unsigned bits = 0;
    std::string value;
};

/// The text of a call, for parseFragment.
std::string callText(std::string_view function, const std::vector<Passed>& arguments, const Passed& result = {});
/// The same, of a function whose first parameter is the Part.
std::string partCallText(std::string_view function, const std::vector<Passed>& arguments, const Passed& result = {});

/// Adds the runtime to the program, and inlines it. `copyShared` is the body of queuescope_copy_shared.
void linkRuntime(Program& program, SavedLayout layout, std::string_view copyShared);

} // namespace qs::ptx
