#pragma once

#include <cstdint>

#ifdef _WIN32
#define QS_EXPORT extern "C" __declspec(dllexport)
#else
#define QS_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace qs {

std::uint32_t processId();

/// Detached. For a library inside someone else's program, whose signals it must not catch.
void startThreadWithoutSignals(void (*body)());

// The system ends a child with its parent, even a child that is stuck inside the driver. Linux arranges that in
// the child and Windows in the parent, so each side makes its call.

/// On Linux the tie is to the thread that started this process.
void tieToParent();
void tieChildToThisProcess(std::int64_t childId);

/// Keeps a terminal's Ctrl-C from reaching a child, whose parent stops it in good order.
void ignoreInterrupts();

void unsetEnvironmentVariable(const char* name);

/// Lets a command-line program print UTF-8 until it exits.
void useUtf8Console();
/// Fills any standard stream that was closed, so that no file that is opened later takes its place and its text.
void reserveStandardStreams();
/// Makes writing to a pipe that no one reads fail, instead of ending this process. Children do not inherit that.
void surviveBrokenPipes();

bool errorStreamIsTerminal();

/// Ends this process at once, running no destructor and no driver's exit handler.
[[noreturn]] void exitAtOnce(int code);

} // namespace qs
