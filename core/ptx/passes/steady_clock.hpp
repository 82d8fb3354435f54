#pragma once

#include "core/ptx/syntax/function.hpp"

namespace qs::ptx {

/// A block may resume on another multiprocessor, whose cycle counter is billions ahead or behind. So each reading gets
/// an offset added, which a pause adjusts. Gives the offset's register, if the kernel reads the counter.
std::optional<std::string> steadyClock(Function& kernel);

} // namespace qs::ptx
