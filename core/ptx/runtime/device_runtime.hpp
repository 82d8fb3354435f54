#pragma once

namespace qs::ptx {

/// The PTX of device_runtime.cu, which a zero ends. The build generates this function.
const void* deviceRuntimePtx();

} // namespace qs::ptx
