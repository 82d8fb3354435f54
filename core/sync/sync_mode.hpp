#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace qs {

class Waiter;
struct WaitSetup;

struct SyncMode {
    std::string_view name;
    std::string_view meaning;
    unsigned contextFlag;
    std::unique_ptr<Waiter> (*makeWaiter)(WaitSetup setup);
};

extern const SyncMode kAutoSync, kSpinSync, kYieldSync, kBlockingSync, kEventSync, kPollSync, kCallbackSync,
    kPredictiveSync;

std::span<const SyncMode* const> syncModes();

/// The name must be one of syncModes().
const SyncMode& syncModeNamed(std::string_view name);

} // namespace qs
