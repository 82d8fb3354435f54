#pragma once

// A tap's records in a file: for each, its type and size as 32-bit words, then its payload. qCompress packs the whole.

#include "core/wire/ring.hpp"

#include <string>

namespace qs::test {

using Capture = std::vector<std::pair<RecordType, std::string>>;

void appendToCapture(std::string& file, const Record& record);

/// The times are moved so that the last is `end` on the monotonic clock.
Capture readCapture(const std::string& path, Nanos end);

} // namespace qs::test
