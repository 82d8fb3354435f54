#include "core/gpu/sync/sync_mode.hpp"

#include <array>
#include <stdexcept>
#include <string>

namespace qs {

std::span<const SyncMode> syncModes() {
#define QS_NAME(name, kind, meaning) SyncMode{k##kind##Sync, #name},
    static const std::array modes{QS_SYNC_MODES(QS_NAME)};
#undef QS_NAME
    return modes;
}

const SyncMode& syncModeNamed(std::string_view name) {
    for (const SyncMode& mode : syncModes())
        if (mode.name == name)
            return mode;
    throw std::logic_error("no sync mode is called " + std::string(name));
}

} // namespace qs
