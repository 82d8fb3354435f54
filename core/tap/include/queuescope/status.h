/* Asks QueueScope's tap, inside your own process, how steering is going. For C99 and C++. It needs nothing to be linked,
 * except -ldl with a glibc before 2.34. MIT licence. */
#ifndef QUEUESCOPE_STATUS_H
#define QUEUESCOPE_STATUS_H

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

enum QueueScopeState {
    QUEUESCOPE_NOT_LOADED = 0,           /* CUDA has not started, or CUDA_INJECTION64_PATH does not name the tap. */
    QUEUESCOPE_INACTIVE = 1,             /* The tap is there but cannot steer, so the program runs unprotected. */
    QUEUESCOPE_ACTIVE_WITH_DEFAULTS = 2, /* The steering file is missing or wrong. */
    QUEUESCOPE_ACTIVE = 3
};

/* Call this from any thread, at any time after the program's first CUDA call.
 *
 * `*size` is the room at `json`. The status is written there as a JSON object in UTF-8, cut short if it does not fit.
 * `*size` then becomes the room that all of it needs. For the state alone, pass NULL twice. */
static inline enum QueueScopeState queuescope_status(char* json, size_t* size) {
    static const char not_loaded[] = "{\"state\": \"not-loaded\", \"problem\": \"CUDA has not started, or "
                                     "CUDA_INJECTION64_PATH does not name the tap.\"}";
    int (*ask)(char*, size_t*) = NULL;
#ifdef _WIN32
    HMODULE tap = GetModuleHandleA("queuescope-tap.dll");
    FARPROC address = tap ? GetProcAddress(tap, "QueueScopeStatus") : NULL;
#else
    const char* path = getenv("CUDA_INJECTION64_PATH");
    void* tap = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void* address = tap ? dlsym(tap, "QueueScopeStatus") : NULL;
#endif
    memcpy(&ask, &address, sizeof ask);
    if (ask)
        return (enum QueueScopeState)ask(json, size);
    if (size)
        *size = 1 + (size_t)snprintf(json, *size, "%s", not_loaded);
    return QUEUESCOPE_NOT_LOADED;
}

#endif
