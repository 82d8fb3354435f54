#include "core/base/json_fields.hpp"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <fstream>

namespace qs {
namespace {

constexpr std::size_t kLargestFile = 1 << 20;
constexpr int kDeepestNesting = 16;

} // namespace

JsonFields::JsonFields(const Json& object, std::string place) : object_(object), place_(std::move(place)) {
    if (!object.is_object())
        throw Error(fmt::format("\"{}\" must be an object in braces", place_.substr(0, place_.size() - 1)));
}

void JsonFields::reject(const std::string& key, const std::string& why) const {
    throw Error(fmt::format("\"{}{}\" {}", place_, printable(key), why));
}

const Json& JsonFields::value(const std::string& key) {
    if (!has(key)) {
        std::string others;
        for (const auto& field : object_.items())
            if (!read_.contains(field.key()) && field.key().substr(0, 2) == key.substr(0, 2))
                others = " (there is a \"" + printable(field.key()) + "\")";
        reject(key, "is missing" + others);
    }
    read_.insert(key);
    return object_.at(key);
}

std::string JsonFields::text(const std::string& key) {
    if (!value(key).is_string())
        reject(key, "must be text in quotes");
    return value(key).get<std::string>();
}

std::string JsonFields::name(const std::string& key, std::size_t longest) {
    std::string found(trimmed(text(key)));
    if (found.empty() || found.size() > longest || printable(found) != found)
        reject(key, fmt::format("must be one line of 1 to {} characters", longest));
    return found;
}

std::filesystem::path JsonFields::existingFile(const std::string& key, const std::filesystem::path& folder) {
    std::string typed(trimmed(text(key)));
    if (printable(typed) != typed)
        reject(key, "holds a backslash that JSON reads as an escape. Write / or \\\\ in a path");
    std::replace(typed.begin(), typed.end(), '\\', '/');
    std::filesystem::path path = folder / pathFromUtf8(typed);
    if (std::error_code error; !std::filesystem::is_regular_file(path, error))
        reject(key, fmt::format("names {}, which does not exist. Paths are relative to this file", typed));
    return path;
}

void JsonFields::checkFormat(std::uint64_t newest) {
    if (has("format") && count("format", 1, 1'000'000) > newest)
        reject("format", "is from a newer QueueScope. Update this one");
}

bool JsonFields::flag(const std::string& key) {
    if (!value(key).is_boolean())
        reject(key, "must be true or false, without quotes");
    return value(key).get<bool>();
}

double JsonFields::number(const std::string& key, double least, double most) {
    const Json& json = value(key);
    if (!json.is_number() || json.get<double>() < least || json.get<double>() > most)
        reject(key, fmt::format("must be a number from {} to {}, without quotes", least, most));
    return json.get<double>();
}

std::uint64_t JsonFields::count(const std::string& key, std::uint64_t least, std::uint64_t most) {
    const double found = value(key).is_number() ? value(key).get<double>() : -1;
    if (found < static_cast<double>(least) || found > static_cast<double>(most) || found != std::floor(found))
        reject(key, fmt::format("must be a whole number from {} to {}, without quotes", least, formatCount(most)));
    return static_cast<std::uint64_t>(found);
}

std::vector<double> JsonFields::numbers(const std::string& key, std::size_t size, double least, double most) {
    const Json& list = value(key);
    const auto fits = [&](const Json& json) {
        return json.is_number() && json.get<double>() >= least && json.get<double>() <= most;
    };
    if (!list.is_array() || list.size() != size || !std::all_of(list.begin(), list.end(), fits))
        reject(key, fmt::format("must be a list of {} numbers from {} to {}", size, least, most));
    return list.get<std::vector<double>>();
}

void JsonFields::rejectUnread() const {
    for (const auto& field : object_.items())
        if (!read_.contains(field.key()))
            reject(field.key(), "is not a known field here. Check its spelling");
}

Json parseJsonObject(std::string_view text) {
    std::vector<std::set<std::string>> keysSeen;
    const auto check = [&](int depth, Json::parse_event_t event, const Json& parsed) {
        if (depth > kDeepestNesting)
            throw Error("it is nested too deeply");
        if (event == Json::parse_event_t::object_start)
            keysSeen.emplace_back();
        if (event == Json::parse_event_t::object_end)
            keysSeen.pop_back();
        if (event == Json::parse_event_t::key && !keysSeen.back().insert(parsed.get<std::string>()).second)
            throw Error(fmt::format("\"{}\" is given twice", printable(parsed.get<std::string>())));
        return true;
    };
    try {
        Json json = Json::parse(text, check, true, true);
        if (!json.is_object())
            throw Error("it must hold one JSON object, in braces");
        return json;
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        throw Error("it is not JSON saved as UTF-8 (" + printable(reason.substr(reason.find("] ") + 2, 200)) + ")");
    }
}

std::filesystem::path pathFromUtf8(std::string_view path) {
    return std::u8string(path.begin(), path.end());
}

std::string readSmallFile(const std::string& path) {
    const std::filesystem::path location = pathFromUtf8(path);
    std::error_code error;
    const auto size = std::filesystem::file_size(location, error);
    if (error)
        throw Error("cannot be read: " + error.message());
    if (size > kLargestFile)
        throw Error("it is larger than 1 MiB");
    std::string text(size, '\0');
    if (!std::ifstream(location, std::ios::binary).read(text.data(), static_cast<std::streamsize>(size)))
        throw Error("cannot be read: check its permissions");
    return text;
}

} // namespace qs
