#include "core/tap/steer/call_roles.hpp"

#include "core/tap/cupti_header.hpp"

#include <algorithm>
#include <array>

namespace qs::tap {
namespace {

using scheduler::CallKind;

struct NamedRole {
    std::string_view start;
    CallRole role;
};

std::uint64_t secondParameter(const void* parameters) {
    return wordAt(parameters, sizeof(void*));
}

std::uint64_t pitchedBytes(const void* parameters) {
    constexpr std::uint64_t kWidestPadding = 512;
    const auto& given = *static_cast<const cuMemAllocPitch_v2_params*>(parameters);
    return (given.WidthInBytes + kWidestPadding) * given.Height;
}

/// At most. Each kind of array has its description second, and that begins with its sizes.
template <std::size_t Dimensions>
std::uint64_t arrayBytes(const void* parameters) {
    constexpr std::uint64_t kLargestElement = 16;
    const auto* sizes = reinterpret_cast<const std::size_t*>(secondParameter(parameters));
    std::uint64_t bytes = kLargestElement;
    for (std::size_t index = 0; sizes != nullptr && index < Dimensions; ++index)
        bytes *= std::max<std::size_t>(sizes[index], 1);
    return bytes;
}

constexpr CallRole allocates(std::uint64_t (*bytes)(const void*)) {
    return {.bookkeeping = Bookkeeping::Allocate, .bytesAllocated = bytes};
}

constexpr CallRole ends(Bookkeeping what) {
    return {.kind = CallKind::ProcessWide, .bookkeeping = what};
}

/// By how their names begin. These come before what a call's CallShape says.
constexpr std::array kNamedRoles{
    NamedRole{"cuStreamDestroy", {CallKind::DestroyStream, 0}},
    NamedRole{"cuStreamBeginCapture", {CallKind::BeginCapture, 0}},
    NamedRole{"cuStreamWaitValue", {CallKind::Gate, 0}},
    NamedRole{"cuStreamBatchMemOp", {CallKind::Gate, 0}},
    NamedRole{"cuLaunchHostFunc", {CallKind::Gate, 0}},
    NamedRole{"cuStreamWriteValue", {CallKind::OtherInStream, 0}},
    NamedRole{"cuStreamAttachMemAsync", {CallKind::OtherInStream, 0}},
    NamedRole{"cuStreamSetAttribute", {CallKind::OtherInStream, 0}},
    NamedRole{"cuStreamCopyAttributes", {CallKind::OtherInStream, 0}},
    NamedRole{"cuMemFreeAsync", {CallKind::OtherInStream, offsetof(cuMemFreeAsync_params, hStream)}},
    NamedRole{"cuGraphUpload", {CallKind::OtherInStream, offsetof(cuGraphUpload_params, hStream)}},
    NamedRole{"cuSignalExternalSemaphoresAsync",
              {CallKind::OtherInStream, offsetof(cuSignalExternalSemaphoresAsync_params, stream)}},
    NamedRole{"cuGraphicsUnmapResources",
              {CallKind::OtherInStream, offsetof(cuGraphicsUnmapResources_params, hStream)}},
    NamedRole{"cuCtxSynchronize_v2", {.kind = CallKind::DeviceWait, .namesContext = true}},

    NamedRole{"cuModuleUnload", ends(Bookkeeping::Unload)},
    NamedRole{"cuLibraryUnload", ends(Bookkeeping::Unload)},
    NamedRole{"cuCtxDestroy", ends(Bookkeeping::DestroyContext)},
    NamedRole{"cuGreenCtxDestroy", ends(Bookkeeping::DestroyGreenContext)},
    NamedRole{"cuDevicePrimaryCtxReset", ends(Bookkeeping::ResetPrimaryContext)},
    NamedRole{"cuDevicePrimaryCtxRelease", ends(Bookkeeping::ReleasePrimaryContext)},

    NamedRole{"cuMemAlloc_v2", allocates(secondParameter)},
    NamedRole{"cuMemAllocAsync", allocates(secondParameter)},
    NamedRole{"cuMemAllocFromPoolAsync", allocates(secondParameter)},
    NamedRole{"cuMemCreate", allocates(secondParameter)},
    NamedRole{"cuMemAllocPitch_v2", allocates(pitchedBytes)},
    NamedRole{"cuArrayCreate_v2", allocates(arrayBytes<2>)},
    NamedRole{"cuArray3DCreate_v2", allocates(arrayBytes<3>)},
    NamedRole{"cuMipmappedArrayCreate", allocates(arrayBytes<3>)},

    // These would fit kTouchingWords or have a CallShape, but nothing of theirs must follow a launch.
    NamedRole{"cuModuleLoad", {}},
    NamedRole{"cuEventDestroy", {}},
    NamedRole{"cuGraphDestroy", {}},
    NamedRole{"cuGraphExecDestroy", {}},
    NamedRole{"cuGraphAdd", {}},
    NamedRole{"cuGraphMem", {}},
    NamedRole{"cuGraphReleaseUserObject", {}},
    NamedRole{"cuUserObject", {}},
    NamedRole{"cuLinkDestroy", {}},
};

/// Any other call with one of these in its name waits for all pausable launches. That includes those that a later CUDA
/// adds, whose parameters are not known.
constexpr std::array<std::string_view, 19> kTouchingWords{
    "Async",     "Launch",    "Free",       "Destroy", "Unload",      "Unmap",    "Unregister",
    "Release",   "Reset",     "Disable",    "Detach",  "Synchronize", "SetLimit", "RecordEvent",
    "WaitEvent", "SetAccess", "Checkpoint", "Close",   "Unbind"};

std::optional<CallKind> kindFor(std::string_view name, TapCall call) {
    switch (call) {
    case TapCall::Launch:
    case TapCall::Graph:
    case TapCall::Copy:
    case TapCall::AsyncCopy:
    case TapCall::Memset: return CallKind::Work;
    case TapCall::HostFunction: return CallKind::Gate;
    case TapCall::Barrier: return name.starts_with("cuMemPrefetch") ? CallKind::OtherInStream : CallKind::Gate;
    case TapCall::DeviceWait: return CallKind::DeviceWait;
    case TapCall::StreamWait:
    case TapCall::StreamPoll: return CallKind::StreamWait;
    case TapCall::EventWait:
    case TapCall::EventPoll: return CallKind::EventWait;
    case TapCall::MayWait: return CallKind::ProcessWide;
    case TapCall::RecordEvent: return CallKind::RecordEvent;
    case TapCall::AwaitEvent: return CallKind::AwaitEvent;
    default: return std::nullopt;
    }
}

} // namespace

CallRole roleOf(std::string_view name) {
    const auto has = [&](std::string_view word) { return name.find(word) != std::string_view::npos; };
    for (const NamedRole& named : kNamedRoles)
        if (name.starts_with(named.start))
            return named.role;
    if (const std::optional<CallShape> shape = shapeOf(name))
        return {.kind = kindFor(name, shape->call),
                .reachesOtherDevices =
                    shape->call == TapCall::Copy && (name == "cuMemcpy" || has("DtoD") || has("Peer"))};
    return std::ranges::any_of(kTouchingWords, has) ? CallRole{CallKind::ProcessWide} : CallRole{};
}

} // namespace qs::tap
