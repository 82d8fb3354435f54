#include "core/wire/tap_refusal.hpp"

#include <fmt/format.h>

namespace qs {

std::string describeRefusal(const TapHello& refusal) {
    using Status = TapHello::Status;
    constexpr std::uint32_t kModuleNotFound = 126;
    const std::string error = refusal.error == 0 ? "" : fmt::format(" (error {})", refusal.error);
    switch (refusal.status) {
    case Status::AnotherProfiler: return "another profiler is attached to the program, and CUDA allows only one";
    case Status::NoCupti:
    case Status::CuptiTooOld:
        return fmt::format("CUPTI is missing or too old for this driver{}. Install QueueScope from its package, which "
                           "brings CUPTI, or a newer CUDA toolkit",
                           error);
    case Status::CuptiUnloadable:
        if (refusal.error == kModuleNotFound)
            return "CUPTI needs Microsoft's Visual C++ runtime, which this PC lacks. Download vc_redist.x64.exe from "
                   "Microsoft, and run it";
        return fmt::format("CUPTI was found, but could not be loaded{}. Install QueueScope again", error);
    default: return "CUPTI refused to trace this GPU" + error;
    }
}

} // namespace qs
