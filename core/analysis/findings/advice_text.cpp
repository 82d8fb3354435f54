#include "core/analysis/findings/advice_text.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/analysis/findings/split_code.hpp"
#include "core/base/quantity.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

std::string waitFor(const Advice& advice, const std::string& event) {
    if (advice.sync == SyncKind::Poll)
        return fmt::format("while (cudaEventQuery({}) == cudaErrorNotReady)\n            "
                           "std::this_thread::sleep_for(std::chrono::milliseconds(1));",
                           event);
    if (advice.sync == SyncKind::Callback)
        return "groupsDone.acquire();";
    if (advice.sync == SyncKind::Predictive)
        return fmt::format(
            "{{\n        std::this_thread::sleep_for(std::chrono::microseconds({})); // Most of a group's time on the "
            "GPU that was measured.\n"
            "        cudaEventSynchronize({});\n    }}",
            std::max<std::int64_t>(
                static_cast<std::int64_t>(toMicros(advice.chunk) * static_cast<double>(advice.syncEvery) * 0.97) - 100,
                0),
            event);
    return fmt::format("cudaEventSynchronize({});", event);
}

} // namespace

std::string inComment(std::string text) {
    std::erase(text, '\\');
    return printable(text);
}

std::string waitingOf(const Advice& advice) {
    return fmt::format("waiting by \"{}\" after every {}{}", nameOf(advice.sync),
                       advice.syncEvery == 1 ? "launch" : fmt::format("{} launches", advice.syncEvery),
                       advice.ahead > 0 ? ", keeping the next group queued" : "");
}

std::string adviceSentence(const Advice& advice) {
    return fmt::format("Launch {} at a time ({}), {}.", formatItems(advice.items, advice.itemName),
                       formatDuration(advice.chunk), waitingOf(advice));
}

std::vector<std::string> adviceNotes(const Advice& advice) {
    std::vector<std::string> notes{fmt::format("The worst chunk takes {} and the worst exposure is {}, {:.1f}% of the "
                                               "{} limit, so it would survive a GPU {:.0f} times slower.",
                                               formatDuration(advice.worstChunk), formatDuration(advice.exposure),
                                               100 * ratio(advice.exposure, advice.limit), formatDuration(advice.limit),
                                               std::floor(ratio(advice.limit, advice.exposure)))};
    if (advice.predictedPerSecond > 0)
        notes.push_back(fmt::format(
            "It gives up {:.1f}% of the best throughput. A verifying run did {} {} a second, "
            "{:+.1f}% on the prediction{}.",
            advice.throughputCostPercent, formatRate(advice.verifiedPerSecond), advice.itemName,
            static_cast<double>(std::lround(1000 * (advice.verifiedPerSecond / advice.predictedPerSecond - 1))) / 10,
            advice.cpuPercent < 0 ? "" : fmt::format(", at {:.1f}% CPU", advice.cpuPercent)));
    if (advice.builtIn)
        notes.push_back(fmt::format("This is for the built-in workload \"{}\". For your own program the time carries "
                                    "over roughly, and the count of {} not at all.",
                                    advice.work, advice.itemName));
    return notes;
}

std::string adviceCode(const Advice& advice) {
    const bool callback = advice.sync == SyncKind::Callback;
    const bool sleeps = advice.sync == SyncKind::Event || advice.sync == SyncKind::Blocking;
    std::string code = fmt::format("// {} a launch: {} on the GPU that was measured{}.\n// No one size suits every "
                                   "GPU; queuescope::runPaced finds it at run time.\n",
                                   inComment(formatItems(advice.items, advice.itemName)), formatDuration(advice.chunk),
                                   advice.builtIn ? ", for a built-in workload" : "");
    if (advice.sync == SyncKind::Spin || advice.sync == SyncKind::Yield)
        code += fmt::format("cudaSetDeviceFlags(cudaDeviceSchedule{});\n",
                            advice.sync == SyncKind::Spin ? "Spin" : "Yield");
    code += fmt::format("constexpr uint64_t chunk = {};\nconstexpr int launchesPerGroup = {}, groupsAhead = {};\n",
                        advice.items, advice.syncEvery, advice.ahead);
    code += callback ? "static std::counting_semaphore<> groupsDone(0);\n"
                     : fmt::format("cudaEvent_t done[groupsAhead + 1];\nfor (auto& event : done)\n    "
                                   "cudaEventCreateWithFlags(&event, {}cudaEventDisableTiming);\n",
                                   sleeps ? "cudaEventBlockingSync | " : "");
    code += fmt::format("uint64_t first = 0;\nfor (int group = 0; first < total; ++group) {{\n"
                        "    for (int i = 0; i < launchesPerGroup && first < total; ++i, first += chunk)\n"
                        "        launch(first, std::min(chunk, total - first)); // Your kernel.\n"
                        "    {}\n    if (group >= groupsAhead){}{}\n}}\ncudaDeviceSynchronize();\n",
                        callback ? "cudaLaunchHostFunc(0, [](void*) { groupsDone.release(); }, nullptr);"
                                 : "cudaEventRecord(done[group % (groupsAhead + 1)]);",
                        advice.sync == SyncKind::Predictive ? " " : "\n        ",
                        waitFor(advice, "done[(group - groupsAhead) % (groupsAhead + 1)]"));
    return code;
}

std::string adviceCode(const Report& report) {
    if (report.programAdvice)
        return splitCode(*report.programAdvice);
    return report.advice ? adviceCode(*report.advice) : "";
}

Settings applied(const Advice& advice, Settings settings) {
    settings.chunk = advice.items;
    settings.sync = nameOf(advice.sync);
    settings.syncEvery = advice.syncEvery;
    settings.ahead = advice.ahead;
    return settings;
}

} // namespace qs
