#pragma once

// Reading a binary image that is not trusted. Both throw DamagedData where it ends too soon.

#include "core/base/error.hpp"

#include <cstdint>
#include <string_view>

namespace qs {

inline std::string_view slice(std::string_view image, std::uint64_t offset, std::uint64_t size) {
    requireIntact(offset <= image.size() && size <= image.size() - offset, "cut short");
    return image.substr(offset, size);
}

template <class Number>
Number numberAt(std::string_view image, std::uint64_t offset) {
    Number number = 0;
    slice(image, offset, sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
}

} // namespace qs
