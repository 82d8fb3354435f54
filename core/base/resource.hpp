#pragma once

#include <string_view>

namespace qs {

/// A file under resources/ that the build has embedded. The definition is generated.
std::string_view resource(std::string_view path);

} // namespace qs
