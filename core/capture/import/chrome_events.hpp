#pragma once

#include "core/capture/import/trace_readers.hpp"

#include <vector>

namespace qs {

/// An element of a list in a Chrome trace, with the members of its `args` beside its own.
struct ChromeEntry {
    enum class List { Events, Devices };

    List list = List::Events;
    std::string phase;
    std::string category;
    std::string name;
    std::string givenName; ///< The one in `args`.
    std::string threadName;
    std::optional<double> process, thread, time, duration;
    std::optional<double> correlation, device, stream, graph, bytes, awaitedStream, awaitedRecord;
    std::optional<double> registers, sharedBytes;
    std::vector<double> grid, block;
    std::optional<double> id, major, minor, multiprocessors;
};

/// Streams through the file, and returns what its times are counted from. Throws UnusableTrace.
Nanos readChromeTrace(const QString& path, const std::function<void(const ChromeEntry&)>& visit,
                      const ReadProgress& progress);

} // namespace qs
