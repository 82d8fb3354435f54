#include "tests/stand_in/linker.hpp"

#include "tests/stand_in/traced_calls.hpp"

#include <cstring>

struct CUlinkState_st {
    std::string cubin = "\177ELF\2" + std::string(qs::stand_in::kElfHeaderBytes - 5, '\0');
};

namespace qs::stand_in {

CUresult linkCreate(unsigned count, CUjit_option* options, void** values, CUlinkState* link) {
    return traced("cuLinkCreate_v2", cuLinkCreate_v2_params{count, options, values, link},
                  [&](auto) { *link = new CUlinkState_st; });
}

CUresult linkAddData(CUlinkState link, CUjitInputType type, void* data, std::size_t size, const char* name,
                     unsigned count, CUjit_option* options, void** values) {
    return traced("cuLinkAddData_v2", cuLinkAddData_v2_params{link, type, data, size, name, count, options, values},
                  [&](auto) { link->cubin += std::string(static_cast<const char*>(data), size).c_str(); });
}

CUresult linkComplete(CUlinkState link, void** cubin, std::size_t* size) {
    return traced("cuLinkComplete", cuLinkComplete_params{link, cubin, size}, [&](auto) {
        constexpr std::size_t kSectionsOffsetAt = 0x28;
        link->cubin += '\0';
        *cubin = link->cubin.data();
        *size = link->cubin.size();
        std::memcpy(&link->cubin[kSectionsOffsetAt], size, sizeof *size);
    });
}

CUresult linkDestroy(CUlinkState link) {
    return traced("cuLinkDestroy", cuLinkDestroy_params{link}, [&](auto) { delete link; });
}

} // namespace qs::stand_in
