#include "core/tap/code/nvidias_libraries.hpp"

#include "core/tap/host_process.hpp"

#include <algorithm>
#include <array>

namespace qs::tap {

bool isNvidiasLibrary(std::string_view path) {
    constexpr std::array<std::string_view, 11> kNames{"cublas", "cudnn", "cufft",  "curand",   "cusolver", "cusparse",
                                                      "nccl",   "npp",   "nvjpeg", "cutensor", "nvinfer"};
    std::string_view file = path.substr(path.find_last_of("/\\") + 1);
    const bool isLibrary = file.starts_with("lib") || file.ends_with(".dll");
    file.remove_prefix(file.starts_with("lib") ? 3 : 0);
    return isLibrary && std::ranges::any_of(kNames, [&](std::string_view name) { return file.starts_with(name); });
}

bool isCalledByNvidiasLibrary() {
    std::array<void*, 24> addresses{};
    return std::ranges::any_of(std::span(addresses).first(captureReturnAddresses(addresses)), [](void* address) {
        return isNvidiasLibrary(placeOf(address).value_or(CodePlace()).module);
    });
}

} // namespace qs::tap
