#pragma once

#include <string>

namespace qs {

/// An ordinary CUDA program, for the self-test to watch and steer. Gives the line that it is to print. Throws CudaError
/// and Error.
std::string runSelfTestProgram(int ordinal);

} // namespace qs
