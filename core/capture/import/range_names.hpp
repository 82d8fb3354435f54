#pragma once

#include <map>
#include <string>

namespace qs {

/// Programs put their users' files into the names of ranges. This takes the folders out.
class RangeNames {
public:
    /// Call it once for each name. Different names stay different.
    std::string withoutFolders(const std::string& name);

private:
    std::map<std::string, unsigned> uses_;
};

} // namespace qs
