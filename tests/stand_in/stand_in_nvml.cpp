// As much of NVML as says which cards a PC has. STAND_IN_CARDS gives two digits for each, as in 8661.

#include "core/base/platform/process.hpp"

#include <cstdlib>
#include <cstring>

QS_EXPORT int nvmlInit_v2() { // NOLINT(readability-identifier-naming): NVML's name
    return std::getenv("STAND_IN_CARDS") != nullptr ? 0 : 1;
}

QS_EXPORT int nvmlDeviceGetCount_v2(unsigned* count) { // NOLINT(readability-identifier-naming): NVML's name
    const char* cards = std::getenv("STAND_IN_CARDS");
    *count = cards != nullptr ? static_cast<unsigned>(std::strlen(cards) / 2) : 0;
    return 0;
}

QS_EXPORT int nvmlDeviceGetHandleByIndex_v2(unsigned index,
                                            const char** card) { // NOLINT(readability-identifier-naming): NVML's name
    *card = std::getenv("STAND_IN_CARDS") + 2 * std::size_t{index};
    return 0;
}

QS_EXPORT int nvmlDeviceGetCudaComputeCapability(const char* card, int* major, int* minor) {
    *major = card[0] - '0';
    *minor = card[1] - '0';
    return 0;
}
