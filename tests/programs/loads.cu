// loads ROUTE FILE: gets the self-test's kernel from FILE to the driver by that route, and runs it for 0.3 s. It exits
// with 0 if each block ran once.

#include "tests/programs/fault_tools.hpp"

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

namespace {

/// The cubin is loaded from a copy, once the link is gone.
std::string linked(std::vector<std::string> inputs, std::uintptr_t optimisation) {
    CUjit_option option = CU_JIT_OPTIMIZATION_LEVEL;
    void* value = reinterpret_cast<void*>(optimisation);
    CUlinkState link = nullptr;
    DRIVER(cuLinkCreate, 6050)(1, &option, &value, &link);
    for (std::string& ptx : inputs)
        DRIVER(cuLinkAddData, 6050)(link, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1, "", 0, nullptr, nullptr);
    void* bytes = nullptr;
    std::size_t size = 0;
    DRIVER(cuLinkComplete, 5050)(link, &bytes, &size);
    std::string cubin(static_cast<const char*>(bytes), size);
    DRIVER(cuLinkDestroy, 5050)(link);
    return cubin;
}

CUmodule loadedBy(const std::string& route, const char* path) {
    CUmodule module = nullptr;
    if (route == "file") {
        DRIVER(cuModuleLoad, 2000)(&module, path);
        return module;
    }
    std::ifstream file(path, std::ios::binary);
    std::vector<std::string> inputs{std::string(std::istreambuf_iterator<char>(file), {})};
    if (route == "linked-with-other")
        inputs.emplace_back(".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry other() { ret; }");
    DRIVER(cuModuleLoadData, 2000)(&module, linked(inputs, route == "linked-unoptimised" ? 0 : 4).data());
    return module;
}

} // namespace

int main(int argc, char** argv) {
    constexpr int kBlocks = 8;
    Micros micros = 300'000;
    unsigned* counts = nullptr;
    CUfunction kernel = nullptr;
    cudaMallocHost(reinterpret_cast<void**>(&counts), kBlocks * sizeof(unsigned));
    if (argc != 3 || DRIVER(cuModuleGetFunction, 2000)(&kernel, loadedBy(argv[1], argv[2]), "selfTest") != CUDA_SUCCESS)
        return 2;
    std::fill_n(counts, kBlocks, 0);
    std::array<void*, 2> arguments{&micros, &counts};
    DRIVER(cuLaunchKernel, 4000)(kernel, kBlocks, 1, 1, 32, 1, 1, 0, nullptr, arguments.data(), nullptr);
    return cudaDeviceSynchronize() == cudaSuccess && std::count(counts, counts + kBlocks, 1U) == kBlocks ? 0 : 1;
}
