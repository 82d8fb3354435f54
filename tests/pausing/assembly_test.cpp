// NVIDIA's assembler takes the copies of a corpus, for every generation of GPU. This needs no GPU.

#include "core/base/resource.hpp"
#include "core/ptx/pausable_copy.hpp"
#include "tests/pausing/kernel_generator.hpp"
#include "tests/pausing/toolkit.hpp"

#include <gmock/gmock.h>

namespace qs::test {
namespace {

struct Generation {
    const char* source; ///< What the PTX is built for.
    const char* machine;
};

struct CopiesAssemble : testing::TestWithParam<Generation> {
    /// Gives how many copies there were. With 32 registers the assembler must spill, and still succeed.
    static unsigned assembleAll(const std::string& source) {
        const std::string text = compileToPtx(source, std::string("-lineinfo -arch ") + GetParam().source);
        const ptx::Module module(text);
        unsigned copies = 0;
        for (const auto& [name, function] : module.functions) {
            if (!function.isKernel)
                continue;
            const ptx::PausableCopy copy = ptx::pausableCopyOf(module, name, {.mostRegisters = 32});
            const std::string machineCode = assemble(copy.ptx, std::string("-arch ") + GetParam().machine);
            EXPECT_THAT(machineCode, testing::HasSubstr(".text." + std::string(name)));
            ++copies;
        }
        return copies;
    }
};

TEST_P(CopiesAssemble, OfGeneratedKernels) {
    // Each generation gets other kernels.
    EXPECT_EQ(assembleAll(generatedSource(5000 + 3 * static_cast<unsigned>(std::stoul(GetParam().machine + 3)), 3)),
              4U);
}

TEST_P(CopiesAssemble, OfTheSelfTestsKernel) {
    const std::string text(resource("self-test.ptx"));
    const ptx::PausableCopy copy = ptx::pausableCopyOf(ptx::Module(text), "selfTest", {});
    EXPECT_FALSE(copy.mayWait);
    EXPECT_TRUE(copy.unpausable.empty());
    for (const std::string& each : {text, copy.ptx})
        EXPECT_THAT(assemble(each, std::string("-arch ") + GetParam().machine), testing::HasSubstr(".text.selfTest"));
}

struct FeatureCopiesAssemble : CopiesAssemble {};

TEST_P(FeatureCopiesAssemble, OfEachFeature) {
    EXPECT_GE(assembleAll(builtFile("programs/pausing_features.cu")), 13U);
}

const auto kNameOfMachine = [](const auto& generation) { return generation.param.machine; };

INSTANTIATE_TEST_SUITE_P(For, CopiesAssemble,
                         testing::Values(Generation{"compute_50", "sm_50"}, Generation{"compute_50", "sm_52"},
                                         Generation{"compute_60", "sm_61"}, Generation{"compute_50", "sm_70"},
                                         Generation{"compute_75", "sm_75"}, Generation{"compute_80", "sm_86"},
                                         Generation{"compute_89", "sm_89"}, Generation{"compute_90", "sm_90"},
                                         Generation{"compute_100", "sm_100"}, Generation{"compute_120", "sm_120"}),
                         kNameOfMachine);
INSTANTIATE_TEST_SUITE_P(For, FeatureCopiesAssemble,
                         testing::Values(Generation{"compute_50", "sm_50"}, Generation{"compute_120", "sm_120"}),
                         kNameOfMachine);

} // namespace
} // namespace qs::test
