#pragma once

#include "core/model/settings/choices.hpp"

#include <memory>
#include <span>
#include <string_view>

namespace qs {

class Waiter;
struct WaitSetup;

struct WaitMethod {
    unsigned contextFlag;
    std::unique_ptr<Waiter> (*makeWaiter)(WaitSetup setup);
};

#define QS_DECLARE(name, kind, meaning) extern const WaitMethod k##kind##Sync;
QS_SYNC_MODES(QS_DECLARE)
#undef QS_DECLARE

struct SyncMode : WaitMethod {
    std::string_view name;
};

std::span<const SyncMode> syncModes();

/// The name must be one of syncModes().
const SyncMode& syncModeNamed(std::string_view name);

} // namespace qs
