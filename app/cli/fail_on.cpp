#include "app/cli/fail_on.hpp"

#include "app/cli/terminal.hpp"
#include "core/base/error.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/quantity.hpp"

#include <fmt/format.h>

#include <sstream>

namespace qs::cli {

FailOn::FailOn(const std::vector<std::string>& typed) {
    std::vector<std::string_view> known = findingIds();
    const auto verdicts = enumNames(Verdict{});
    known.insert(known.begin(), verdicts.begin(), verdicts.end());
    for (const std::string& list : typed) {
        std::istringstream entries(list.empty() ? "," : list);
        for (std::string entry; std::getline(entries, entry, ',');) {
            std::string name = lowerCase(trimmed(entry));
            std::ranges::replace_if(
                name, [](char letter) { return letter == ' ' || letter == '_'; }, '-');
            if (std::ranges::find(known, name) == known.end())
                throw Error(fmt::format("--fail-on: \"{}\" is neither a verdict nor a finding. Choose from {}.",
                                        printable(entry), fmt::join(known, ", ")));
            names_.insert(name);
        }
    }
}

bool FailOn::isMetBy(const std::vector<Judgement>& judgements, const std::vector<Finding>& findings) const {
    std::set<std::string_view> met;
    for (const Judgement& judgement : judgements) {
        met.insert(nameOf(std::max(judgement.verdict, judgement.forWindows)));
        if (judgement.verdict != Verdict::Safe)
            met.insert(nameOf(judgement.verdict));
    }
    for (const Finding& finding : findings)
        met.insert(finding.id);
    std::erase_if(met, [&](std::string_view name) { return !names_.contains(name); });
    if (!met.empty())
        printNote(fmt::format("Failed on: {}", fmt::join(met, ", ")));
    return !met.empty();
}

} // namespace qs::cli
