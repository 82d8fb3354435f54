#pragma once

// Reads JSON that people write, with errors that name the field.

#include "core/base/error.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/quantity.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <set>
#include <vector>

namespace qs {

using Json = nlohmann::ordered_json;

/// The fields of one object. Every method throws Error.
class JsonFields {
public:
    /// `place` prefixes the names in errors: "args[2].".
    explicit JsonFields(const Json& object, std::string place = "");

    [[nodiscard]] bool has(const std::string& key) const { return object_.contains(key); }
    const Json& value(const std::string& key);
    std::string text(const std::string& key);
    /// One line of text, not empty and at most this long.
    std::string name(const std::string& key, std::size_t longest);
    /// A path relative to `folder`, with either kind of slash.
    std::filesystem::path existingFile(const std::string& key, const std::filesystem::path& folder);
    /// The optional "format" field must not be above this.
    void checkFormat(std::uint64_t newest);
    bool flag(const std::string& key);
    double number(const std::string& key, double least, double most);
    std::uint64_t count(const std::string& key, std::uint64_t least, std::uint64_t most);
    std::vector<double> numbers(const std::string& key, std::size_t size, double least, double most);

    template <class Enum>
    Enum choice(const std::string& key) {
        if (const auto named = enumNamed<Enum>(lowerCase(trimmed(text(key)))))
            return *named;
        std::string names;
        for (const std::string_view name : enumNames(Enum{}))
            names.append(names.empty() ? "" : ", ").append(name);
        reject(key, "must be one of " + names);
    }

    /// A misspelt optional field would otherwise pass for an absent one.
    void rejectUnread() const;
    [[noreturn]] void reject(const std::string& key, const std::string& why) const;

private:
    const Json& object_;
    std::string place_;
    std::set<std::string> read_;
};

/// Parses UTF-8 text of at most 1 MiB that holds one object. Throws Error.
Json parseJsonObject(std::string_view text);
std::filesystem::path pathFromUtf8(std::string_view path);
std::string readSmallFile(const std::string& path);

/// Returns read(object). An Error from it gets the file's name in front.
template <class Read>
auto readJsonFile(const std::string& path, Read read) {
    try {
        return read(parseJsonObject(readSmallFile(path)));
    } catch (const Error& error) {
        const std::string reason = error.what();
        throw Error(printable(path) + ": " + reason + (reason.ends_with('.') ? "" : "."));
    }
}

} // namespace qs
