#pragma once

// Where the program's calls enter steering. docs/architecture.md has the rules that it keeps.

#include "core/tap/call_table.hpp"
#include "core/tap/tap.hpp"

namespace qs::tap {

bool isSteered();

/// Returns which part of a split launch the call has become, or 0.
std::uint32_t steerBeforeRecord(const CallShape& shape, const CUpti_CallbackData& data, const TapEnter& call,
                                bool captured);
/// Only for a call that may hold its thread.
void steerAfterRecord(const CallShape& shape, const CUpti_CallbackData& data, const TapEnter& call);
void steerBeforeReturn(TapCall call, bool succeeded);

/// Calls that make or end what steering keeps track of.
enum class SteeringDuty : std::uint8_t {
    None,
    Load,
    Unload,
    DestroyStream,
    BeginCapture,
    ReleaseContext,
    ListKernels,
    AttachMemory
};

SteeringDuty steeringDutyOf(std::string_view name);
void steerBeforeDuty(SteeringDuty duty, const CUpti_CallbackData& data, TapEnter call);
/// Only if the call has succeeded.
void steerAfterDuty(SteeringDuty duty, const CUpti_CallbackData& data);

} // namespace qs::tap
