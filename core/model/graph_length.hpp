#pragma once

#include "core/model/settings.hpp"

#include <algorithm>

namespace qs {

/// The launches in one call, as the settings ask. The guard may allow fewer.
inline std::uint64_t askedGraphLength(const Settings& settings) {
    constexpr std::uint64_t kLargestGraph = 1000;
    constexpr std::uint64_t kGraphWithoutWaits = 100;
    return settings.graph ? std::min(settings.syncEvery.value_or(kGraphWithoutWaits), kLargestGraph) : 1;
}

} // namespace qs
