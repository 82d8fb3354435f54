#pragma once

#include "core/base/named_enum.hpp"
#include "core/model/settings/choices.hpp"

#include <cstdint>

namespace qs {

/// How a workload waits for the GPU.
enum class SyncKind : std::uint8_t {
#define QS_ENUMERATOR(name, kind, meaning) kind,
    QS_SYNC_MODES(QS_ENUMERATOR)
#undef QS_ENUMERATOR
};

constexpr auto enumNames(SyncKind) {
#define QS_TEXT(name, kind, meaning) #name,
    return std::to_array<std::string_view>({QS_SYNC_MODES(QS_TEXT)});
#undef QS_TEXT
}

} // namespace qs
