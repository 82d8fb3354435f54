#pragma once

#include "core/workloads/compute.hpp"
#include "core/workloads/fractal.hpp"
#include "core/workloads/growing.hpp"
#include "core/workloads/memory.hpp"
#include "core/workloads/nearest.hpp"
#include "core/workloads/spiky.hpp"
#include "core/workloads/timer.hpp"

// The table of workloads: entry point and type. The kernels, the catalogue and the simulator all come from it.
#define QS_WORKLOADS(X)                                                                                                \
    X(qs_timer, TimerWorkload)                                                                                         \
    X(qs_compute, ComputeWorkload)                                                                                     \
    X(qs_memory, MemoryWorkload)                                                                                       \
    X(qs_nearest, NearestWorkload)                                                                                     \
    X(qs_fractal, FractalWorkload)                                                                                     \
    X(qs_growing, GrowingWorkload)                                                                                     \
    X(qs_spiky, SpikyWorkload)
