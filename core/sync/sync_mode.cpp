#include "core/sync/sync_mode.hpp"

#include <array>
#include <stdexcept>
#include <string>

namespace qs {

std::span<const SyncMode* const> syncModes() {
    static constexpr std::array table{&kAutoSync,  &kSpinSync, &kYieldSync,    &kBlockingSync,
                                      &kEventSync, &kPollSync, &kCallbackSync, &kPredictiveSync};
    return table;
}

const SyncMode& syncModeNamed(std::string_view name) {
    for (const SyncMode* mode : syncModes())
        if (mode->name == name)
            return *mode;
    throw std::logic_error("no sync mode is called " + std::string(name));
}

} // namespace qs
