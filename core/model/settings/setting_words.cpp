#include "core/model/settings/setting_words.hpp"

#include "core/base/quantity.hpp"
#include "core/model/settings/setting_table.hpp"

#include <fmt/core.h>

#include <map>

namespace qs {
namespace {

using Kind = SettingSpec::Kind;

std::string chunkInWords(const Settings& settings) {
    const auto time = targetTime(settings.chunk);
    if (!time)
        return formatCount(std::get<std::uint64_t>(settings.chunk)) + " items";
    return (settings.adaptive() ? "adaptive " : "") + formatDuration(*time);
}

std::string shellWord(const std::string& word) {
    const bool plain = !word.empty() &&
                       word.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:/._-") ==
                           std::string::npos;
    // Double quotes suit every shell unless the word holds something that they would expand.
    if (plain || word.find_first_of("$`\"!") == std::string::npos)
        return plain ? word : '"' + word + '"';
    std::string quoted = "'";
    for (const char letter : word)
        quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + "'";
}

std::string inWords(const SettingSpec& spec, const Settings& settings) {
    return lowerCase(spec.label) + " " +
           (spec.kind == Kind::TimeOrItems ? chunkInWords(settings) : spec.format(settings));
}

bool isEssential(const SettingSpec& spec) {
    return spec.key == "workload" || spec.key == "chunk" || spec.key == "sync";
}

template <class Wanted>
std::string listSettings(const Settings& settings, Wanted wanted) {
    std::string words;
    for (const SettingSpec& spec : settingTable())
        if (wanted(spec) && (spec.key != "variant" || settings.variant > Variant::Spread))
            words += (words.empty() ? "" : ", ") + inWords(spec, settings);
    return words;
}

std::string steeredTimeInWords(std::optional<Nanos> time) {
    if (!time)
        return "auto";
    return *time == Steering::kOff ? "off" : formatDuration(*time);
}

std::vector<std::string> steeringInWords(const Steering& steering) {
    return {"chunk " + steeredTimeInWords(steering.chunk), "sync mode " + std::string(nameOf(steering.sync)),
            "queued " + steeredTimeInWords(steering.queued), "share " + std::to_string(steering.sharePercent) + "%"};
}

/// Those of the steering for which wanted(spec) holds, if there is any.
template <class Wanted>
std::string listSteeringOrSettings(const Settings& settings, Wanted wanted) {
    if (!settings.steering)
        return listSettings(settings, wanted);
    std::string words;
    auto spec = steeringTable().begin();
    for (const std::string& text : steeringInWords(*settings.steering))
        if (wanted(*spec++))
            words += (words.empty() ? "" : ", ") + text;
    return words;
}

} // namespace

std::string programCommandLine(const Settings& settings, const std::vector<std::string>& program) {
    std::string line = settings.steering ? "queuescope steer" : "queuescope watch";
    for (const SettingSpec& spec : steeringTable())
        if (spec.format(settings) != spec.format({}))
            line += " " + spec.flag() + " " + spec.format(settings);
    line += settings.limit ? " --limit " + exactDuration(*settings.limit) : "";
    line += settings.assumePreemption ? " --assume-preemption" : "";
    line += " --";
    for (const std::string& word : program)
        line += " " + shellWord(word);
    return line;
}

std::string commandLine(std::string_view device, const Settings& settings) {
    std::string line = "queuescope run --device " + shellWord(std::string(device));
    for (const SettingSpec& spec : settingTable()) {
        const bool replaced = spec.key == "workload" && !settings.kernel.empty();
        if (!replaced && (isEssential(spec) || spec.format(settings) != spec.format({})))
            line += " " + spec.flag() + (spec.kind == Kind::Switch ? "" : " " + shellWord(spec.format(settings)));
    }
    return line;
}

std::string describeChange(const Settings& before, const Settings& after) {
    return listSteeringOrSettings(after,
                                  [&](const SettingSpec& spec) { return spec.format(before) != spec.format(after); });
}

std::vector<std::string> describeDifferences(const std::vector<Settings>& all) {
    std::map<const SettingSpec*, bool> varies;
    const auto wanted = [&](const SettingSpec& spec) {
        const auto differs = [&](const Settings& other) { return spec.format(other) != spec.format(all.front()); };
        const auto [known, isNew] = varies.try_emplace(&spec);
        if (isNew)
            known->second = std::ranges::any_of(all, differs);
        return known->second;
    };
    std::vector<std::string> names;
    for (const Settings& settings : all)
        names.push_back(listSteeringOrSettings(settings, wanted));
    return names;
}

std::string describeSettings(const Settings& settings) {
    if (settings.steering)
        return listSteeringOrSettings(settings, [&](const SettingSpec& spec) {
            return spec.kind != Kind::Percent || spec.format(settings) != spec.format({});
        });
    const std::string rest = listSettings(settings, [&](const SettingSpec& spec) {
        return !isEssential(spec) && spec.kind != Kind::File && spec.format(settings) != spec.format({});
    });
    return fmt::format("{}, {}, {}{}{}", settings.kernel.empty() ? settings.workload : settings.kernel,
                       chunkInWords(settings), settings.sync, rest.empty() ? "" : ", ", rest);
}

} // namespace qs
