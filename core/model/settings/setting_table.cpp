#include "core/model/settings/setting_table.hpp"

#include "core/base/error.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/quantity.hpp"
#include "core/model/settings/choices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace qs {
namespace {

using Text = std::string_view;
using Kind = SettingSpec::Kind;

constexpr Text kNoText = "none";

bool spells(Text text, Text word) {
    return lowerCase(trimmed(text)) == word;
}

std::uint64_t countIn(Text text, std::uint64_t least, std::uint64_t most) {
    const std::uint64_t count = parseCount(text);
    if (count < least || count > most)
        throw Error(fmt::format("{} is out of range. Give {} to {}", formatCount(count), least, formatCount(most)));
    return count;
}

std::uint32_t smallCountIn(Text text, std::uint32_t least, std::uint32_t most) {
    return static_cast<std::uint32_t>(countIn(text, least, most));
}

Nanos durationIn(Text text, Nanos least, Nanos most) {
    const Nanos time = parseDuration(text);
    if (time < least || time > most)
        throw Error(fmt::format("\"{}\" is out of range. Give {} to {}", printable(trimmed(text)), exactDuration(least),
                                exactDuration(most)));
    return time;
}

std::optional<std::uint64_t> countOr(Text word, Text text) {
    return spells(text, word) ? std::nullopt : std::optional(countIn(text, 1, kMostLaunches));
}

std::optional<Nanos> durationOrNone(Text text, Nanos least, Nanos most) {
    return spells(text, kNoText) ? std::nullopt : std::optional(durationIn(text, least, most));
}

std::string optionalText(std::optional<Nanos> time) {
    return time ? exactDuration(*time) : std::string(kNoText);
}

std::string optionalText(std::optional<std::uint64_t> count, Text word) {
    return count ? std::to_string(*count) : std::string(word);
}

std::string chosen(std::span<const Choice> choices, Text text) {
    std::string names;
    for (const Choice& choice : choices) {
        if (spells(text, choice.name))
            return std::string(choice.name);
        names += fmt::format("{}{}", names.empty() ? "" : ", ", choice.name);
    }
    throw Error(fmt::format("\"{}\" is unknown. Choose from {}", printable(text), names));
}

std::string chosen(Text key, Text text) {
    return chosen(settingSpec(key).choices, text);
}

bool switchedOn(Text text) {
    if (!spells(text, "on") && !spells(text, "off"))
        throw Error(fmt::format("\"{}\" is neither on nor off", printable(text)));
    return spells(text, "on");
}

std::string switchText(bool on) {
    return on ? "on" : "off";
}

Chunk parseChunk(Text text) {
    const std::string typed = lowerCase(trimmed(text));
    if (typed == "auto")
        return Adaptive{Adaptive::kUsual};
    if (typed.starts_with(kAdaptivePrefix))
        return Adaptive{durationIn(typed.substr(kAdaptivePrefix.size()), Adaptive::kShortest, Adaptive::kLongest)};
    if (looksLikeCount(text))
        return countIn(text, 1, kMostItems);
    return durationIn(text, 1us, kLongestChunk);
}

std::string chunkText(const Settings& settings) {
    const auto time = targetTime(settings.chunk);
    if (!time)
        return std::to_string(std::get<std::uint64_t>(settings.chunk));
    return std::string(settings.adaptive() ? kAdaptivePrefix : "") + exactDuration(*time);
}

Variant variantNamed(Text text) {
    if (const auto variant = enumNamed<Variant>(text))
        return *variant;
    throw Error("there is no such variant");
}

#define QS_CHOICE(name, implementation, meaning) Choice{#name, meaning},
constexpr std::array kWorkloads{QS_WORKLOADS(QS_CHOICE)};
constexpr std::array kSyncModes{QS_SYNC_MODES(QS_CHOICE)};
#undef QS_CHOICE

std::vector<SettingSpec> makeTable() {
    return {
        {"workload", &Settings::workload, "Workload", Kind::Choice, "The kernel to run.",
         [](Text text, Settings& s) { s.workload = chosen("workload", text); },
         [](const Settings& s) { return s.workload; }, std::vector(kWorkloads.begin(), kWorkloads.end())},
        {"kernel", &Settings::kernel, "Kernel", Kind::File,
         "A description of your own kernel, to run in place of a workload.",
         [](Text text, Settings& s) { s.kernel = text; }, [](const Settings& s) { return s.kernel; }},
        {"chunk", &Settings::chunk, "Chunk", Kind::TimeOrItems,
         "The work in one launch: the GPU time that it should take (2ms), a count of items (4096), or a time for the "
         "pacer to hold (auto:10ms).",
         [](Text text, Settings& s) { s.chunk = parseChunk(text); }, chunkText},
        {"sync", &Settings::sync, "Sync mode", Kind::Choice, "How the CPU waits for the GPU.",
         [](Text text, Settings& s) { s.sync = chosen("sync", text); }, [](const Settings& s) { return s.sync; },
         std::vector(kSyncModes.begin(), kSyncModes.end())},
        {"sync_every", &Settings::syncEvery, "Sync every", Kind::Count, "The launches between two waits, or \"never\".",
         [](Text text, Settings& s) { s.syncEvery = countOr("never", text); },
         [](const Settings& s) { return optionalText(s.syncEvery, "never"); }},
        {"ahead", &Settings::ahead, "Ahead", Kind::Count,
         "How many groups of launches stay queued while the CPU waits, so that the GPU does not go idle.",
         [](Text text, Settings& s) { s.ahead = smallCountIn(text, 0, 64); },
         [](const Settings& s) { return std::to_string(s.ahead); }},
        {"streams", &Settings::streams, "Streams", Kind::Count, "Launches take turns on this many CUDA streams.",
         [](Text text, Settings& s) { s.streams = smallCountIn(text, 1, kMostStreams); },
         [](const Settings& s) { return std::to_string(s.streams); }},
        {"flush", &Settings::flush, "Flush", Kind::Choice,
         "A query after each launch, which prompts a Windows driver to send its batch.",
         [](Text text, Settings& s) { s.flush = enumNamed<Flush>(chosen("flush", text)).value(); },
         [](const Settings& s) { return std::string(nameOf(s.flush)); },
         std::vector<Choice>{
             {"none", "No query."}, {"stream", "Query the stream."}, {"event", "Record an event and query it."}}},
        {"pause", &Settings::pause, "Pause", Kind::Duration,
         "The CPU sleeps this long after each launch call, as if it had other work.",
         [](Text text, Settings& s) { s.pause = spells(text, "0") ? 0ns : durationIn(text, 0s, 10s); },
         [](const Settings& s) { return exactDuration(s.pause); }},
        {"graph", &Settings::graph, "CUDA graph", Kind::Switch, "Submit each group of launches as one CUDA graph.",
         [](Text text, Settings& s) { s.graph = switchedOn(text); },
         [](const Settings& s) { return switchText(s.graph); }},
        {"cpu_load", &Settings::cpuLoad, "CPU load", Kind::Count,
         "Busy threads that compete with the launching thread for the cores.",
         [](Text text, Settings& s) { s.cpuLoad = smallCountIn(text, 0, 256); },
         [](const Settings& s) { return std::to_string(s.cpuLoad); }},
        {"memory", &Settings::memory, "Memory", Kind::Choice, "Where the workload's buffers live.",
         [](Text text, Settings& s) { s.memory = enumNamed<Memory>(chosen("memory", text)).value(); },
         [](const Settings& s) { return std::string(nameOf(s.memory)); },
         std::vector<Choice>{{"device", "Plain video memory."}, {"managed", "Managed (unified) memory."}}},
        {"limit", &Settings::limit, "Limit", Kind::Duration,
         "Guard and judge as if a Windows watchdog allowed this long. It can lower this PC's limit, never raise it.",
         [](Text text, Settings& s) { s.limit = durationOrNone(text, 100ms, 60s); },
         [](const Settings& s) { return optionalText(s.limit); }},
        {"assume_preemption", &Settings::assumePreemption, "Assume preemption", Kind::Switch,
         "Judge only for cards that can interrupt compute work (Pascal and later), where queued launches do not count "
         "together. It does not excuse a PC that is known to lack this.",
         [](Text text, Settings& s) { s.assumePreemption = switchedOn(text); },
         [](const Settings& s) { return switchText(s.assumePreemption); }},
        {"unguarded", &Settings::unguarded, "Unguarded", Kind::Switch,
         "Switch the guard off, to watch a timeout happen. Simulated devices only.",
         [](Text text, Settings& s) { s.unguarded = switchedOn(text); },
         [](const Settings& s) { return switchText(s.unguarded); }},
        {"launches", &Settings::launches, "Launches", Kind::Count, "End after this many launches.",
         [](Text text, Settings& s) { s.launches = countOr(kNoText, text); },
         [](const Settings& s) { return optionalText(s.launches, kNoText); }},
        {"duration", &Settings::duration, "Duration", Kind::Duration, "End after this long.",
         [](Text text, Settings& s) { s.duration = durationOrNone(text, 1ms, kLongestRun); },
         [](const Settings& s) { return optionalText(s.duration); }},
        {"variant",
         &Settings::variant,
         "Variant",
         Kind::Choice,
         "",
         [](Text text, Settings& s) { s.variant = variantNamed(text); },
         [](const Settings& s) { return std::string(nameOf(s.variant)); },
         {},
         true},
        {"beside",
         &Settings::beside,
         "Beside",
         Kind::Duration,
         "",
         [](Text text, Settings& s) { s.beside = durationOrNone(text, 1us, 1s); },
         [](const Settings& s) { return optionalText(s.beside); },
         {},
         true},
    };
}

std::optional<Nanos> steeredTime(Text text, Nanos least) {
    if (spells(text, "auto"))
        return std::nullopt;
    return spells(text, "off") ? Steering::kOff : durationIn(text, least, Steering::kLongest);
}

std::string steeredTimeText(std::optional<Nanos> time) {
    if (!time)
        return "auto";
    return *time == Steering::kOff ? "off" : exactDuration(*time);
}

/// A bare number is refused, since 1 could be all of the time or a hundredth of it.
std::uint32_t sharePercentIn(Text text) {
    constexpr std::uint32_t kLeast = 5;
    const Text typed = trimmed(text);
    if (spells(typed, "off"))
        return Steering::kWholeShare;
    if (!typed.ends_with('%'))
        throw Error(fmt::format("\"{}\" is no share. Give a percentage, such as 50%", printable(typed)));
    return smallCountIn(typed.substr(0, typed.size() - 1), kLeast, Steering::kWholeShare);
}

Steering& steeringIn(Settings& settings) {
    return settings.steering ? *settings.steering : settings.steering.emplace();
}

constexpr std::array kSteeredSyncModes{
    Choice{"keep", "As the program waits by itself."},
    Choice{"spin", "Busy-waits: the fastest wake-up, for a whole core."},
    Choice{"yield", "Busy-waits, but gives way to other threads."},
    Choice{"blocking", "Sleeps until the driver wakes it: little CPU, a slower wake-up."},
    Choice{"poll", "Asks whether the work is done, sleeps 1 ms, and asks again."},
    Choice{"predictive", "Sleeps for most of the expected time, then spins: a fast wake-up for little CPU."}};

std::vector<SettingSpec> makeSteeringTable() {
    return {
        {"chunk",
         {},
         "Chunk",
         Kind::Duration,
         "A kernel that may run longer is paused after about this time, and launched again. \"off\" splits none, and "
         "\"auto\" suits the watchdog.",
         [](Text text, Settings& s) { steeringIn(s).chunk = steeredTime(text, 1us); },
         [](const Settings& s) { return steeredTimeText(s.steering.value_or(Steering()).chunk); }},
        {"sync",
         {},
         "Sync mode",
         Kind::Choice,
         "How the program waits for the GPU.",
         [](Text text, Settings& s) {
             steeringIn(s).sync = enumNamed<SteeredSync>(chosen(kSteeredSyncModes, text)).value();
         },
         [](const Settings& s) { return std::string(nameOf(s.steering.value_or(Steering()).sync)); },
         std::vector(kSteeredSyncModes.begin(), kSteeredSyncModes.end())},
        {"queued",
         {},
         "Queued",
         Kind::Duration,
         "The program is held back while this much GPU time is unfinished. \"off\" never holds it, and \"auto\" suits "
         "the watchdog.",
         [](Text text, Settings& s) { steeringIn(s).queued = steeredTime(text, 1ms); },
         [](const Settings& s) { return steeredTimeText(s.steering.value_or(Steering()).queued); }},
        {"share",
         {},
         "Share",
         Kind::Percent,
         "The program gets at most this share of the GPU's time, and rests many times a second.",
         [](Text text, Settings& s) { steeringIn(s).sharePercent = sharePercentIn(text); },
         [](const Settings& s) { return std::to_string(s.steering.value_or(Steering()).sharePercent) + "%"; }},
    };
}

} // namespace

std::span<const SettingSpec> steeringTable() {
    static const std::vector<SettingSpec> table = makeSteeringTable();
    return table;
}

std::string SettingSpec::flag() const {
    std::string name = "--" + std::string(key);
    std::replace(name.begin(), name.end(), '_', '-');
    return name;
}

std::span<const SettingSpec> settingTable() {
    static const std::vector<SettingSpec> table = makeTable();
    return table;
}

const SettingSpec& settingSpec(std::string_view key) {
    const auto table = settingTable();
    const auto spec = std::ranges::find(table, key, &SettingSpec::key);
    if (spec == table.end())
        throw std::logic_error("no setting is called " + std::string(key));
    return *spec;
}

Settings withChanges(Settings settings, std::string_view changes) {
    std::istringstream words{std::string(changes)};
    for (std::string pair; words >> pair;)
        settingSpec(pair.substr(0, pair.find('='))).parse(pair.substr(pair.find('=') + 1), settings);
    return settings;
}

} // namespace qs
