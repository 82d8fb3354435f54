#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace qs {

struct SelfTestPart {
    std::string name;
    std::optional<bool> works{}; ///< Empty if an earlier part failed, which this one needs.
    std::string seen{};
};

struct SelfTest {
    std::string pc; ///< The version, system, GPU and driver.
    std::vector<SelfTestPart> parts;

    [[nodiscard]] bool passed() const;
    [[nodiscard]] std::string sentence() const;
    /// A line for each part, and one for the PC.
    [[nodiscard]] std::string details() const;
};

/// Watches and then steers a program of ours, and sets the answers against what that program knows. Throws Error if it
/// is stopped.
SelfTest runSelfTest(const std::string& device, const std::function<bool()>& stopped);

} // namespace qs
