#pragma once

#include "core/tap/call_table.hpp"
#include "core/tap/steer/twin_modules.hpp"
#include "core/tap/tap.hpp"

namespace qs::tap {

/// A launch that the program is in the middle of asking for.
class AskedLaunch {
public:
    AskedLaunch(const CallShape& shape, const CUpti_CallbackData& call, CUstream stream);

    /// In the call itself, whatever the kernel.
    [[nodiscard]] std::optional<Obstacle> obstacle() const;
    /// Those that are given as one buffer. Null if there are none, or other extras come with them.
    [[nodiscard]] std::string_view packedArguments() const;
    [[nodiscard]] std::uint64_t hashOfArguments(std::span<const ParameterPlace> places) const;
    /// Makes the program's call launch this instead. Both arguments must outlive the call.
    void replace(const cuLaunchKernel_params& with, CUlaunchConfig& config) const;

    /// In one form, whichever call it is.
    cuLaunchKernel_params asked{};

private:
    const CallShape& shape_;
    void* parameters_;
};

/// Launches any run of a launch's blocks, through the kernel's twin.
class TwinLaunch {
public:
    TwinLaunch(const AskedLaunch& launch, const TwinnedKernel& kernel);
    TwinLaunch(const TwinLaunch&) = delete;
    TwinLaunch& operator=(const TwinLaunch&) = delete;

    /// Sets the twin up as the kernel is. Returns false if it cannot be, or if the launch as it was asked for would
    /// fail: the program must get that error.
    bool prepare(const TwinFunctions& functions);

    [[nodiscard]] std::uint32_t blocks() const { return part_.gridX * part_.gridY * part_.gridZ; }
    [[nodiscard]] bool isInOrder() const { return part_.stride == 1; }
    /// The blocks that run at once.
    [[nodiscard]] std::uint32_t wave() const { return wave_; }

    CUresult launch(CUstream stream, std::uint32_t first, std::uint32_t count, std::uint32_t number);
    /// The program's own call cannot be dropped, so it launches the last part. This must outlive that call.
    void leaveToCall(std::uint32_t first);

private:
    const cuLaunchKernel_params& parametersFor(std::uint32_t first, std::uint32_t count);
    bool takeArguments();

    AskedLaunch launch_;
    std::vector<ParameterPlace> places_;
    std::size_t partOffset_;
    TwinPart part_;
    std::uint32_t wave_ = 1;
    cuLaunchKernel_params parameters_;
    CUlaunchConfig config_{};
    // Arguments come as pointers to each, or as one buffer. They are copied, since a part can change the originals.
    std::vector<void*> arguments_;
    std::vector<char> buffer_;
    std::size_t bufferSize_ = 0;
};

/// Of the current context's card.
unsigned multiprocessors();

} // namespace qs::tap
