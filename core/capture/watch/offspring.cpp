#include "core/capture/watch/offspring.hpp"

#include "core/base/quantity.hpp"
#include "core/capture/watch/tapped_program.hpp"
#include "core/wire/tap_records.hpp"

#include <fmt/core.h>

namespace qs {

Offspring::Offspring(std::int64_t program, const std::string& ringName)
    : tree_(program, {fmt::format("{}={}", kTapRingVariable, ringName),
                      fmt::format("{}={}", kInjectionVariable, tapForLoaders().toStdString())}) {}

void Offspring::follow(Nanos now) {
    // No process starts CUDA and ends in less.
    constexpr Nanos kBetweenLooks = 200ms;
    if (now < lookedAt_ + kBetweenLooks)
        return;
    lookedAt_ = now;
    running_ = tree_.running();
    for (const ProcessTree::Member& process : running_)
        if (process.lacksTap)
            withoutTap_[process.id] = process.name;
}

std::string Offspring::describeGap(const std::set<std::uint32_t>& watched) const {
    // A process that gives itself a title overwrites the environment that others can read.
    for (const auto& [id, name] : withoutTap_)
        if (!watched.contains(id))
            return fmt::format(
                "{} used CUDA and could not be watched. It must be a 64-bit program, and inherit {} and {}",
                printable(name), kInjectionVariable, kTapRingVariable);
    if (haveEnded())
        return "";
    return fmt::format("the program left {} running, which was waited for in vain for {} and may yet start CUDA. Watch "
                       "that process itself, or make the program wait for it",
                       printable(running_.front().name), formatDuration(kLongestWait));
}

} // namespace qs
