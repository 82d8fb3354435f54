#pragma once

// Where the program's calls enter steering. docs/steering-design.md has the rules that it keeps.

#include "core/tap/steer/call_roles.hpp"
#include "core/tap/tap.hpp"

namespace qs::tap {

bool isSteered();

// For each call that `matters`, in this order and on its own thread. An exception in one does not excuse the rest.

/// Gives whether the call has become the first part of a launch.
bool steerBeforeRecord(const CallRole& role, const CallShape& shape, const CUpti_CallbackData& data,
                       const TapEnter& call);
void steerAfterRecord();
/// This and the next may change the call's result.
void steerBeforeReturnIsRecorded(const CallRole& role, const CUpti_CallbackData& data, const TapEnter& call);
void steerAfterReturnIsRecorded(const CUpti_CallbackData& data);

} // namespace qs::tap
