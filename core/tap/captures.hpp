#pragma once

// Which streams are being captured into graphs. Work in those does not run, and a query would spoil the capture.

#include "core/tap/tap.hpp"

namespace qs::tap {

/// Before the call that begins one.
void noteCaptureBegins(const TapEnter& call, CUcontext context);
/// After that call, after one that ends a capture, and after the stream was destroyed. However badly a capture has
/// ended, the driver is asked whether it is over.
void noteCaptureMayHaveEnded(const TapEnter& call, bool isStreamDestroyed);
/// A context has been destroyed.
void forgetCapturesIn(CUcontext context);

bool anyCaptureIsOpen();
/// Whether work in the stream would only be added to a graph.
bool isCaptured(std::uint64_t stream);
/// The same, or the stream is the legacy one and may not be used because a blocking stream is being captured.
bool isClosedByCapture(std::uint64_t stream);

} // namespace qs::tap
