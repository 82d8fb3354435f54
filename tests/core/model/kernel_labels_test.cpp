#include "core/model/kernel/kernel_labels.hpp"
#include "core/model/kernel/symbol_names.hpp"

#include <gmock/gmock.h>

namespace qs::test {

using testing::ElementsAre;

TEST(KernelLabels, KeepShortArgumentsAndDropTheRest) {
    EXPECT_THAT(labelsOfSiblings({"void art::(anonymous namespace)::shade<float, 4>(Picture<float>*, int)"}),
                ElementsAre("art::shade<float, 4>"));
    EXPECT_THAT(labelsOfSiblings({"shade(Picture<float>*)", "shade(int)"}), ElementsAre("shade", "shade #2"));
    EXPECT_THAT(labelsOfSiblings({"ampere_sgemm_128x64_nn"}), ElementsAre("ampere_sgemm_128x64_nn"));
}

TEST(KernelLabels, ASymbolTooLongToDemangleStillShowsItsName) {
    std::string symbol = "_ZN3art5ShadeI";
    for (int argument = 0; argument < 300; ++argument)
        symbol += "Li64E";
    const std::array names{demangled(symbol + "fEEvv"), demangled(symbol + "dEEvv")};
    const std::vector<std::string> labels = labelsOfSiblings({names.begin(), names.end()});
    EXPECT_THAT(labels,
                testing::Each(testing::AllOf(testing::StartsWith("art::Shade"), testing::SizeIs(testing::Lt(100)))));
    EXPECT_NE(labels[0], labels[1]);
    EXPECT_EQ(demangled("_ZN99art"), "_ZN99art");
}

TEST(KernelLabels, LongInstancesAreToldApartByWhatDiffers) {
    const auto instance = [](const std::string& operation, int lambda) {
        const std::string functor = "at::native::" + operation + "(at::TensorIteratorBase&)::{lambda()#" +
                                    std::to_string(lambda) + "}::operator()() const::{lambda(float)#1}";
        return "void at::native::elementwise<4, " + functor + ", std::array<char*, 2ul> >(int, " + functor + ")";
    };
    const std::array names{instance("tanh_kernel", 2), instance("exp_kernel", 2), instance("exp_kernel", 3)};
    EXPECT_THAT(labelsOfSiblings({names.begin(), names.end()}),
                ElementsAre("at::native::elementwise<tanh_kernel, #2, ...>",
                            "at::native::elementwise<exp_kernel, #2, ...>",
                            "at::native::elementwise<exp_kernel, #3, ...>"));
}

} // namespace qs::test
