// Sets verdicts and sizes against the whole job, run unguarded. QUEUESCOPE_TEST_SEED draws other cases.

#include "core/analysis/findings/advice_text.hpp"
#include "core/analysis/verdict/shipping.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/jobs/check/examination.hpp"
#include "core/jobs/tune/tune.hpp"
#include "tests/properties/seeds.hpp"
#include "tests/properties/verdict_truth.hpp"
#include "tests/support/virtual_bench.hpp"
#include "tests/support/virtual_run.hpp"

#include <QtGlobal>

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace qs::test {
namespace {

constexpr int kRunsPerShard = 1125;
constexpr int kChecksPerShard = 125;

struct Score {
    int cases = 0;
    int nearMargin = 0;
    int safe = 0;
    int wellUnder = 0;
    int wellUnderAndSafe = 0;
    int hiddenPeaks = 0;
    int unseenDrops = 0;
    int sizes = 0;

    void conclude() const {
        fmt::print("{} cases, {} within twofold of the margin, {} called safe. Of {} under half the margin, {} called "
                   "safe. Over "
                   "the margin only by a peak that was not seen: {}; only by a clock drop that had not come: {}. Sizes "
                   "replayed: {}.\n",
                   cases, nearMargin, safe, wellUnder, wellUnderAndSafe, hiddenPeaks, unseenDrops, sizes);
        EXPECT_GT(nearMargin, cases / 3);
    }
};

/// No measurement can foretell a clock drop that has not come. The margin is for that: it must not reset the GPU.
void expectTrulySafe(VerdictCase tried, double truth, const Witnessed& witnessed, const Judgement& judgement,
                     std::uint64_t launches, Score& score) {
    const std::string story =
        fmt::format("{}\n{}\nThe truth is {:.3g} of the margin.", tried.describe(), sentenceOf(judgement), truth);
    if (truth >= 1 && judgement.work.widestGap > 0 && witnessed.peaks.size() < tried.kernel->peaks.size()) {
        tried.kernel->peaks = witnessed.peaks;
        truth = trueShareOfMargin(tried, judgement.work.items, launches);
        score.hiddenPeaks += truth < 1 ? 1 : 0;
    }
    if (truth >= 1 && std::isfinite(truth) && tried.pc.dropFactor > 1 && !witnessed.clockDrop) {
        tried.pc.dropFactor = 1;
        truth = trueShareOfMargin(tried, judgement.work.items, launches);
        score.unseenDrops += truth < 1 ? 1 : 0;
    }
    EXPECT_LT(truth, 1) << story;
}

void weigh(const VerdictCase& tried, const Witnessed& witnessed, const Judgement& judgement, std::uint64_t launches,
           Score& score) {
    const double truth = trueShareOfMargin(tried, judgement.work.items, launches);
    const bool safe = judgement.verdict == Verdict::Safe;
    ++score.cases;
    score.nearMargin += truth > 0.5 && truth < 2 ? 1 : 0;
    score.safe += safe ? 1 : 0;
    score.wellUnder += truth < 0.5 ? 1 : 0;
    score.wellUnderAndSafe += truth < 0.5 && safe ? 1 : 0;
    if (safe)
        expectTrulySafe(tried, truth, witnessed, judgement, launches, score);
    else if (truth < 0.5 && qEnvironmentVariableIsSet("QUEUESCOPE_TEST_VERBOSE"))
        fmt::print("Not called safe at {:.3g} of the margin: {}\n{}\n\n", truth, sentenceOf(judgement),
                   tried.describe());
}

Settings settingsOf(const VerdictCase& tried) {
    Settings settings = tried.settings;
    settings.kernel = tried.kernel ? tried.kernel->write() : "";
    return settings;
}

void tryRun(const VerdictCase& tried, Score& score) {
    const VirtualRun result(tried.pc, settingsOf(tried));
    ASSERT_FALSE(result.failure) << result.failure->message << '\n' << tried.describe();
    weigh(tried, Witnessed(tried, result.kernelRuns), judgeRun(result.run), result.run.launches(), score);
}

struct Checked {
    Witnessed witnessed;
    Judgement judgement;
    std::uint64_t launches = 0;
    std::optional<Advice> advice;
    Judgement ofAdvice;
};

/// The steps of a check that bear on its answer.
Checked check(const VerdictCase& tried) {
    VirtualBench bench(tried.pc);
    const Report tuned = tune(bench, settingsOf(tried), Goal::Balanced);
    const Judgement ofAdvice = judgeAnswer(tuned, bench.recorded());
    const Report report{.id = std::string(kCheckReport), .focus = measureAsShipped(bench, settingsOf(tried))};
    return {Witnessed(tried, bench.kernelRuns()), judgeAnswer(report, bench.recorded()),
            bench.recorded().segments[report.focus->segment].figures.launches, tuned.advice, ofAdvice};
}

void replaySize(VerdictCase tried, const Advice& advice, Checked checked, Score& score) {
    tried.settings = applied(advice, tried.settings);
    checked.ofAdvice.work.items = advice.items;
    ++score.sizes;
    expectTrulySafe(tried, trueShareOfMargin(tried, advice.items), checked.witnessed, checked.ofAdvice, 0, score);
}

void tryCheck(const VerdictCase& tried, CaseMaker& maker, Score& score) {
    const Checked checked = check(tried);
    weigh(tried, checked.witnessed, checked.judgement, checked.launches, score);
    if (!checked.advice)
        return;
    replaySize(tried, *checked.advice, checked, score);
    if (!maker.oneIn(5))
        return;
    const VerdictCase other = maker.elsewhere(tried);
    if (const Checked there = check(other); there.advice) {
        const Advice forBoth = commonAdvice({*checked.advice, *there.advice});
        replaySize(tried, forBoth, checked, score);
        replaySize(other, forBoth, there, score);
    }
}

} // namespace

class VerdictProperty : public testing::TestWithParam<unsigned> {};

TEST_P(VerdictProperty, NoSafeIsFalseAndFewAreMissed) {
    CaseMaker maker(GetParam() + 100 * static_cast<unsigned>(qEnvironmentVariableIntValue("QUEUESCOPE_TEST_SEED")));
    Score score;
    for (int round = 0; round < kRunsPerShard; ++round)
        tryRun(maker.next(false), score);
    for (int round = 0; round < kChecksPerShard; ++round) {
        const VerdictCase tried = maker.next(true);
        EXPECT_NO_THROW(tryCheck(tried, maker, score)) << tried.describe();
    }
    score.conclude();
    EXPECT_GE(score.wellUnderAndSafe, 0.95 * score.wellUnder);
    EXPECT_GT(score.sizes, kChecksPerShard / 2);
}

INSTANTIATE_TEST_SUITE_P(Seeds, VerdictProperty, testing::ValuesIn(seedsToRun(8)));

} // namespace qs::test
