// Sets the copies of generated kernels against NVIDIA's own machine code, on a real GPU.

#include "tests/pausing/harness.hpp"
#include "tests/pausing/kernel_generator.hpp"
#include "tests/pausing/toolkit.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <future>
#include <random>
#include <regex>
#include <semaphore>
#include <set>
#include <sstream>
#include <thread>

namespace qs::test {
namespace {

/// As the prelude declares it.
struct Input {
    CUdeviceptr output;
    CUdeviceptr words;
    CUdeviceptr shapes;
    CUtexObject texture;
    unsigned count;
};

struct Outcome {
    std::vector<unsigned> words{};
    std::multiset<std::string> printed{}; ///< Threads print in no fixed order.

    bool operator==(const Outcome&) const = default;
};

std::multiset<std::string> sortedLines(const std::string& text) {
    std::multiset<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);)
        lines.insert(line);
    return lines;
}

/// A module of generated kernels, with what they read.
class Bench {
public:
    static constexpr std::size_t kInputWords = 1024;
    static constexpr std::size_t kOutputWords = std::size_t{16} * 256 * 8;
    static constexpr std::size_t kTallyWords = 72;
    // Of each thread's 16 words.
    static constexpr std::size_t kFirstFloat = 9;
    static constexpr std::size_t kLastFloat = 12;

    Bench(const std::string& ptx, const std::string& machineCode) : module(ptx, machineCode) {
        std::mt19937 random(1);
        std::vector<unsigned> words(kInputWords);
        std::ranges::generate(words, std::ref(random));
        upload(words_.address(), words);
        words.resize(16);
        upload(module.variable("constants").first, words);
        CUDA_RESOURCE_DESC linear{.resType = CU_RESOURCE_TYPE_LINEAR};
        linear.res.linear = {words_.address(), CU_AD_FORMAT_UNSIGNED_INT32, 1, kInputWords * sizeof(unsigned)};
        const CUDA_TEXTURE_DESC sampling{.flags = CU_TRSF_READ_AS_INTEGER};
        gpu_.check(gpu_.TexObjectCreate(&input_.texture, &linear, &sampling, nullptr), "making a texture");
        module.run("makeShapes", {.arguments = {&input_.shapes}});
    }

    Outcome outcomeOf(unsigned seed, const std::function<void(const KernelLaunch&)>& run) {
        const auto [grid, block] = generatedShape(seed);
        const CUdeviceptr tally = module.variable("tally").first;
        upload(tally, std::vector<unsigned>(kTallyWords));
        output_.clear();
        testing::internal::CaptureStdout();
        try {
            run({grid, block, {&input_}, block[0] * block[1] * block[2] * unsigned{sizeof(float)}});
        } catch (...) {
            testing::internal::GetCapturedStdout();
            throw;
        }
        Outcome outcome{.printed = sortedLines(testing::internal::GetCapturedStdout())};
        outcome.words = downloaded<unsigned>(output_.address(), kOutputWords);
        std::ranges::copy(downloaded<unsigned>(tally, kTallyWords), std::back_inserter(outcome.words));
        return outcome;
    }

    OriginalModule module;

private:
    const Driver& gpu_ = *unguardedGpu();
    DeviceBuffer output_{gpu_, kOutputWords * sizeof(unsigned)};
    DeviceBuffer words_{gpu_, kInputWords * sizeof(unsigned)};
    DeviceBuffer shapes_{gpu_, 3 * sizeof(CUdeviceptr)};
    Input input_{output_.address(), words_.address(), shapes_.address(), 0, 3};
};

/// Compiling takes far longer than running, so it is done on every core.
template <class Work>
auto inBackground(const Work& work) {
    static std::counting_semaphore<> cores(std::thread::hardware_concurrency());
    return std::async(std::launch::async, [work] {
        cores.acquire();
        const std::shared_ptr<void> release(nullptr, [](void*) { cores.release(); });
        return work();
    });
}

struct Compiled {
    std::string ptx;
    std::string machineCode;
};

struct FusedUnforeseen {};

struct Tally {
    unsigned kernels = 0;
    unsigned different = 0;
    unsigned refused = 0;
    unsigned pausedInside = 0;
    std::size_t parts = 0;
};

struct Trial {
    unsigned firstSeed = 0;
    unsigned count = 0;
    std::string flags{};              ///< For nvcc.
    std::optional<std::string> ptx{}; ///< In place of nvcc's.
    std::string assemblerFlags{};
    std::function<std::string(const std::string&)> sabotage{};
};

std::string nameOfKernel(unsigned seed) {
    return fmt::format("generated{}", seed);
}

/// Which of each thread's 16 words differ.
std::string differences(const Outcome& got, const Outcome& wanted) {
    std::map<std::size_t, unsigned> counts;
    for (std::size_t index = 0; index < got.words.size(); ++index)
        if (got.words[index] != wanted.words[index])
            ++counts[index < Bench::kOutputWords ? index % 16 : 16];
    std::string text = got.printed != wanted.printed ? " what it printed" : "";
    for (const auto& [word, count] : counts)
        text += fmt::format(" word {} of {} threads", word, count);
    return text;
}

/// Runs one copy whole, paused at every chance, at random, and with too few slots. Gives whether all agreed.
bool agrees(Bench& bench, unsigned seed, const LoadedCopy& copy, const Outcome& wanted, Tally& tally) {
    std::mt19937 random(seed);
    const auto atRandom = [&] { return Nanos(random() % 20'000); };
    const std::array<std::pair<const char*, Pausing>, 4> ways{
        {{"whole", {[] { return Nanos(ptx::kNoDeadline); }}},
         {"at every chance", {[] { return 0ns; }}},
         {"at random", {.budget = atRandom, .firstWave = 2, .spareWaves = 1}},
         {"with too few slots", {atRandom, 3, 2}}}};
    for (const auto& way : ways) {
        const Outcome got = bench.outcomeOf(
            seed, [&](const KernelLaunch& launch) { tally.parts += copy.run(launch, way.second).parts.size(); });
        if (got != wanted) {
            fmt::print("    {}, run {}, differs in{}\n", nameOfKernel(seed), way.first, differences(got, wanted));
            return false;
        }
    }
    return true;
}

/// The assembler has faults of its own: after a recursion it has let a warp reach `__syncthreads_or` in two halves,
/// which then got different answers. So where the original's integers differ from those of the original built without
/// optimising, the latter are the truth. Floats stay as they are, since that build fuses nothing.
bool mendMiscompiledIntegers(const Bench& bench, unsigned seed, Outcome& wanted) {
    const std::string ptx(bench.module.index().text);
    Bench plain(ptx, assemble(ptx, "-O0 -arch " + gpuArchitecture()));
    const Outcome truth =
        plain.outcomeOf(seed, [&](const KernelLaunch& launch) { plain.module.run(nameOfKernel(seed), launch); });
    const Outcome before = wanted;
    for (std::size_t index = 0; index < wanted.words.size(); ++index)
        if (index >= Bench::kOutputWords || index % 16 < Bench::kFirstFloat || index % 16 > Bench::kLastFloat)
            wanted.words[index] = truth.words[index];
    if (wanted != before)
        fmt::print("    The assembler miscompiles the original in{}\n", differences(before, wanted));
    return wanted != before;
}

Tally tryAll(const Trial& trial) {
    const std::string assemblerFlags = "-arch " + gpuArchitecture() + " " + trial.assemblerFlags;
    const unsigned perModule = trial.ptx ? trial.count : 10;
    std::vector<std::future<Compiled>> modules;
    for (unsigned first = trial.firstSeed; first < trial.firstSeed + trial.count; first += perModule) {
        modules.push_back(inBackground([=] {
            const std::string flags = "-arch " + gpuArchitecture() + " " + trial.flags;
            const std::string ptx = trial.ptx ? *trial.ptx : compileToPtx(generatedSource(first, perModule), flags);
            return Compiled{ptx, assemble(ptx, assemblerFlags)};
        }));
    }
    std::vector<std::unique_ptr<Bench>> benches;
    std::vector<std::future<std::pair<ptx::PausableCopy, std::string>>> copies;
    for (std::future<Compiled>& module : modules) {
        const Compiled compiled = module.get();
        const Bench* bench = benches.emplace_back(std::make_unique<Bench>(compiled.ptx, compiled.machineCode)).get();
        for (unsigned index = 0; index < perModule; ++index) {
            const auto seed = static_cast<unsigned>(trial.firstSeed + copies.size());
            copies.push_back(inBackground([=] {
                constexpr std::array kSpacings{1U, 24U, ptx::CopyOptions().instructionsPerCheck};
                ptx::PausableCopy copy = bench->module.copyOf(nameOfKernel(seed), {kSpacings.at(seed % 3)});
                if (const auto& check = copy.roundingCheck; check && !passes(*check, gpuArchitecture()))
                    throw FusedUnforeseen();
                std::string image =
                    assemble(trial.sabotage ? trial.sabotage(copy.ptx) : copy.ptx, "-arch " + gpuArchitecture());
                return std::pair(std::move(copy), std::move(image));
            }));
        }
    }

    Tally tally;
    for (unsigned index = 0; index < copies.size(); ++index) {
        const unsigned seed = trial.firstSeed + index;
        const std::string name = nameOfKernel(seed);
        SCOPED_TRACE(name);
        Bench& bench = *benches[index / perModule];
        try {
            const auto [made, image] = copies[index].get();
            const LoadedCopy copy(bench.module, name, made, image);
            EXPECT_GE(attributeOf(copy.function(), CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                      attributeOf(bench.module.function(name), CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
            EXPECT_LE(attributeOf(copy.function(), CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                      attributeOf(bench.module.function(name), CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
            const auto runOriginal = [&](const KernelLaunch& launch) { bench.module.run(name, launch); };
            Outcome wanted = bench.outcomeOf(seed, runOriginal);
            ++tally.kernels;
            tally.pausedInside += made.saved ? 1 : 0;
            EXPECT_EQ(differences(bench.outcomeOf(seed, runOriginal), wanted), "") << "The kernel itself has a race.";
            bool isSame = agrees(bench, seed, copy, wanted, tally);
            if (!isSame && !trial.sabotage && mendMiscompiledIntegers(bench, seed, wanted))
                isSame = agrees(bench, seed, copy, wanted, tally);
            tally.different += isSame ? 0 : 1;
            if (!isSame && trial.sabotage)
                break; // One is proof enough, and a spoiled copy may never end.
        } catch (const FusedUnforeseen&) {
            ++tally.refused;
            fmt::print("    {} fails its rounding check\n", name);
        } catch (const ptx::Refusal& refusal) {
            ++tally.refused;
            fmt::print("    {} has no copy: {}\n", name, refusal.what());
        } catch (const std::exception& error) {
            ADD_FAILURE() << error.what();
            break;
        }
    }
    fmt::print("    {} kernels ran in {} parts. {} can pause inside a block, {} differ, and {} more have no copy.\n",
               tally.kernels, tally.parts, tally.pausedInside, tally.different, tally.refused);
    return tally;
}

void expectSameBits(const Trial& trial, unsigned atLeast) {
    const Tally tally = tryAll(trial);
    EXPECT_EQ(tally.different, 0U);
    EXPECT_GE(tally.pausedInside, atLeast);
    EXPECT_GT(tally.parts, std::size_t{20} * tally.kernels);
}

unsigned seedOffset() {
    const char* chosen = std::getenv("QUEUESCOPE_TEST_SEED");
    return chosen != nullptr ? 10'000 * static_cast<unsigned>(std::stoul(chosen)) : 0;
}

struct GeneratedOnGpu : testing::Test {
    void SetUp() override {
        if (unguardedGpu() == nullptr)
            GTEST_SKIP() << "Needs an NVIDIA GPU with no watchdog.";
    }
};

TEST_F(GeneratedOnGpu, CopiesGiveTheSameBits) {
    expectSameBits({.firstSeed = 1000 + seedOffset(), .count = 560}, 500);
}

TEST_F(GeneratedOnGpu, SoDoThoseOfMaxwellsPtx) {
    // CUDA 13 cannot write this PTX, so the bundle brings it.
    const std::string ptx = builtFile("generated-sm50.ptx");
    if (ptx.empty())
        GTEST_SKIP() << "Needs the target generated-sm50, which ./dev gpu-bundle builds.";
    expectSameBits({.firstSeed = 100, .count = 120, .ptx = ptx}, 100);
}

TEST_F(GeneratedOnGpu, SoDoThoseOfOtherBuilds) {
    expectSameBits({.firstSeed = 2000 + seedOffset(), .count = 60, .flags = "--use_fast_math -lineinfo"}, 50);
    expectSameBits({.firstSeed = 3000 + seedOffset(), .count = 20, .flags = "-G", .assemblerFlags = "-g"}, 15);
}

TEST_F(GeneratedOnGpu, ARegisterLeftUnsavedIsCaught) {
    // A float, since a wrong address or count would not just give a wrong result.
    const auto dropOneSave = [](const std::string& ptx) {
        static const std::regex save(R"(st\.global\.b32 \[%_p\d+_0\$record\+\d+\], %_k_0_f\d+;)");
        return std::regex_replace(ptx, save, "", std::regex_constants::format_first_only);
    };
    EXPECT_GT(tryAll({.firstSeed = 1000, .count = 30, .sabotage = dropOneSave}).different, 0U);
}

TEST_F(GeneratedOnGpu, ABarrierWronglyPassedIsCaught) {
    const auto passAnyway = [](const std::string& ptx) {
        static const std::regex vote(R"(bar\.red\.or\.pred (%_p\d+_0\$pauses),[^;]*;)");
        return std::regex_replace(ptx, vote, "mov.pred $1, 0;");
    };
    EXPECT_GT(tryAll({.firstSeed = 1000, .count = 30, .sabotage = passAnyway}).different, 0U);
}

} // namespace
} // namespace qs::test
