// generate-kernels FIRST_SEED COUNT FILE: writes the source of generated kernels, for a compiler that the machine
// with the GPU lacks.

#include "tests/pausing/kernel_generator.hpp"

#include <fstream>

int main(int argc, char** argv) {
    if (argc != 4)
        return 2;
    const auto number = [&](int index) { return static_cast<unsigned>(std::stoul(argv[index])); };
    return std::ofstream(argv[3]) << qs::test::generatedSource(number(1), number(2)) ? 0 : 1;
}
