#pragma once

// What each of the driver's calls means to steering.

#include "core/scheduler/call.hpp"
#include "core/tap/call_table.hpp"

namespace qs::tap {

/// What a call makes or ends, of the things that steering keeps track of.
enum class Bookkeeping : std::uint8_t {
    None,
    Unload,
    Allocate,
    // The rest may end a context.
    DestroyContext,
    DestroyGreenContext,
    ResetPrimaryContext,
    ReleasePrimaryContext
};

struct CallRole {
    /// Empty for a call that touches no work of the GPU's. A query is a wait here, and a copy is plain work.
    std::optional<scheduler::CallKind> kind{};
    std::size_t stream = CallShape::kAbsent; ///< Its offset, for a call that has no CallShape.
    Bookkeeping bookkeeping = Bookkeeping::None;
    std::uint64_t (*bytesAllocated)(const void* parameters) = nullptr;
    bool reachesOtherDevices = false;
    bool namesContext = false; ///< Its first parameter is the context that it waits for, or null.

    [[nodiscard]] bool matters() const { return kind || bookkeeping != Bookkeeping::None; }
    [[nodiscard]] bool mayEndContext() const { return bookkeeping >= Bookkeeping::DestroyContext; }
};

/// Looks a call up by its name without the per-thread suffix (_ptsz or _ptds).
CallRole roleOf(std::string_view name);

} // namespace qs::tap
