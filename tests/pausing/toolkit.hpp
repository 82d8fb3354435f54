#pragma once

#include "core/ptx/passes/rounding_check.hpp"

#include <filesystem>
#include <string>

namespace qs::test {

/// Runs NVIDIA's compilers: those that built the project, or on another machine those on the PATH. Any thread may call
/// these. They throw std::runtime_error, with the compiler's words.
std::string compileToPtx(const std::string& source, const std::string& flags);
std::string assemble(const std::string& ptx, const std::string& flags);
bool passes(const ptx::RoundingCheck& check, const std::string& architecture);

/// A file that the build put beside this program.
std::string builtFile(const std::filesystem::path& name);

} // namespace qs::test
