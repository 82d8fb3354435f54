#pragma once

#include "core/base/time.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace qs {

enum class SystemKind { Linux, Wsl2, Windows };

struct RegistryValue {
    enum class State { Unreadable, Absent, WrongType, Set };

    State state = State::Unreadable;
    std::uint32_t value = 0;
};

struct TdrValues {
    RegistryValue level;
    RegistryValue delay;
    RegistryValue ddiDelay;
    RegistryValue limitCount;
    RegistryValue limitTime;
    RegistryValue debugMode;
    RegistryValue enablePreemption;
};

/// What the operating system says, read without admin rights. An empty value is unknown.
struct SystemFacts {
    SystemKind kind = SystemKind::Linux;
    std::string version;
    unsigned cores = 0;
    TdrValues tdr;
    std::optional<bool> hardwareScheduling;
    std::optional<unsigned>
        preemptionGranularity; ///< For compute work, as DXGI numbers it: from 0, between batches, to 4.
    std::optional<Nanos> timerResolution;
    std::optional<bool> hasBattery;
    std::optional<bool> onMains;

    [[nodiscard]] bool mayHaveBattery() const { return hasBattery.value_or(kind != SystemKind::Linux); }
};

/// `adapter` is the GPU's LUID on Windows, where it has one.
SystemFacts readSystemFacts(std::optional<std::uint64_t> adapter);

} // namespace qs
