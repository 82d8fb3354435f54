#pragma once

#include "tests/support/virtual_run.hpp"

namespace qs::test {

/// Two segments, with streams, a graph, and waits of both kinds. It keeps its records.
VirtualRun sampleRun();

/// Everything that the product would show of a file.
std::string everythingIn(const QString& path);

/// A copy of a file that format 1's release wrote, with its journal if it has one.
QString format1File(const QString& name);

/// An export without the columns that were added after format 1's release.
std::string inColumnsOfFormat1(const std::string& csv);

} // namespace qs::test
