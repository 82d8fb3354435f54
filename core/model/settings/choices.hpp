#pragma once

// The workloads and sync modes, each as its name, its name in the code, and its meaning. They are macros so
// that the settings can list them without the GPU's code, and the kernels be made from the same lines.

#define QS_WORKLOADS(X)                                                                                                \
    X(timer, TimerWorkload, "Watches the GPU's clock for an exact time. An item is one microsecond.")                  \
    X(compute, ComputeWorkload, "Pure arithmetic; every item costs the same.")                                         \
    X(memory, MemoryWorkload, "Streams through 128 MiB of video memory; an item reads 256 bytes.")                     \
    X(nearest, NearestWorkload, "For each point, finds the closest of 10,000 others by trying them all.")              \
    X(fractal, FractalWorkload, "Rows of the Mandelbrot set; those in the middle cost far more.")                      \
    X(growing, GrowingWorkload, "The cost per item rises eightfold from the first item to the last.")                  \
    X(spiky, SpikyWorkload, "Mostly even, with rare stretches of items that cost six times as much.")

#define QS_SYNC_MODES(X)                                                                                               \
    X(auto, Auto, "CUDA's default, which spins on most PCs.")                                                          \
    X(spin, Spin, "Busy-waits: the fastest wake-up, for a whole core.")                                                \
    X(yield, Yield, "Busy-waits, but gives way to other threads.")                                                     \
    X(blocking, Blocking, "Sleeps until the driver wakes it: little CPU, a slower wake-up.")                           \
    X(event, Event, "Sleeps on a blocking event, whatever the context's flag.")                                        \
    X(poll, Poll, "Asks whether the work is done, sleeps 1 ms, and asks again.")                                       \
    X(callback, Callback, "Sleeps until a host function in the stream wakes it.")                                      \
    X(predictive, Predictive, "Sleeps for most of the expected time, then spins: a fast wake-up for little CPU.")
