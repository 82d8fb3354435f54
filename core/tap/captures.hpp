#pragma once

// Which streams are being captured into graphs. Work in those does not run, and a query would spoil the capture.

#include "core/tap/tap.hpp"

namespace qs::tap {

/// Call this before the driver call that begins a capture.
void noteCaptureBegins(const TapEnter& call, CUcontext context);
/// Call this after a call that begins or ends a capture, or destroys the stream. It asks the driver whether the capture
/// is over, however badly that ended.
void noteCaptureMayHaveEnded(const TapEnter& call, bool isStreamDestroyed);
/// A context has been destroyed.
void forgetCapturesIn(CUcontext context);

bool anyCaptureIsOpen();
/// Whether work in the stream would only be added to a graph.
bool isCaptured(std::uint64_t stream);
/// True if the stream is being captured, or is the legacy stream and unusable while a blocking stream is captured.
bool isClosedByCapture(std::uint64_t stream);

} // namespace qs::tap
