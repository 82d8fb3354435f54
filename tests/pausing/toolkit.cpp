#include "tests/pausing/toolkit.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace qs::test {
namespace {

std::string contentsOf(const std::filesystem::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return std::move(bytes).str();
}

std::string runTool(const std::string& tool, const std::string& flags, const std::string& input, const char* name) {
    std::string folder = (std::filesystem::temp_directory_path() / "queuescope-XXXXXX").string();
    if (mkdtemp(folder.data()) == nullptr)
        throw std::runtime_error("There is no room for temporary files.");
    std::ofstream(std::filesystem::path(folder) / name) << input;
    const std::filesystem::path built = std::filesystem::path(QS_TOOLKIT_BIN) / tool;
    const std::string command = fmt::format("cd '{}' && '{}' {} {} -o output >log 2>&1", folder,
                                            std::filesystem::exists(built) ? built.string() : tool, flags, name);
    const int status = std::system(command.c_str()); // NOLINT(bugprone-command-processor): the words are the tests' own
    std::string output = contentsOf(folder + (status == 0 ? "/output" : "/log"));
    std::filesystem::remove_all(folder);
    if (status != 0)
        throw std::runtime_error(tool + " failed: " + output.substr(0, 2000));
    return output;
}

} // namespace

std::string compileToPtx(const std::string& source, const std::string& flags) {
    return runTool("nvcc", "-ptx -std=c++17 -w " + flags, source, "input.cu");
}

std::string assemble(const std::string& ptx, const std::string& flags) {
    return runTool("ptxas", flags, ptx, "input.ptx");
}

bool passes(const ptx::RoundingCheck& check, const std::string& architecture) {
    return assemble(check.asWritten, "-c -arch " + architecture) == assemble(check.unfused, "-c -arch " + architecture);
}

std::string builtFile(const std::filesystem::path& name) {
    return contentsOf(std::filesystem::read_symlink("/proc/self/exe").parent_path() / name);
}

} // namespace qs::test
