#pragma once

#include "core/ptx/links.hpp"
#include "core/ptx/syntax/module.hpp"

namespace qs::ptx {

/// For each function whose address is taken, where the module keeps that, such as in a class's virtual table. None if
/// only code takes it.
using FunctionPointers = std::map<std::string_view, std::optional<Link>>;

/// This reads the whole module.
FunctionPointers functionPointersIn(const Module& module);

} // namespace qs::ptx
