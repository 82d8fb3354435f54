#pragma once

#include "core/base/time.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace qs {

enum class FactSource { Measured, Read, Assumed, Unknown };
constexpr auto enumNames(FactSource) {
    return std::to_array<std::string_view>({"measured", "read", "assumed", "unknown"});
}

struct Fact {
    std::string id;
    std::string label;
    std::string value; ///< Empty when the source is Unknown.
    FactSource source = FactSource::Unknown;
};

inline constexpr Nanos kWindowsLimit = 2s;

/// Whether the card can be interrupted inside a batch of compute work, with that switched on.
enum class Preemption { Unknown, No, Yes };
constexpr auto enumNames(Preemption) {
    return std::to_array<std::string_view>({"unknown", "no", "yes"});
}

/// The cards that a question or an answer is about.
enum class Cards { ThisPc, AnyWindowsPc, Preempting, NotPreempting };
constexpr auto enumNames(Cards) {
    return std::to_array<std::string_view>({"this-pc", "any-windows-pc", "preempting", "not-preempting"});
}

/// What the user asks beyond "is this PC safe?".
struct Question {
    std::optional<Nanos> limit; ///< Asks about any Windows PC with this limit.
    bool assumePreemption = false;
};

/// A question that is asked afterwards of a recording. Whatever is not given keeps its recorded value.
struct WhatIf {
    Question question{};
    std::optional<double> slower{};
    bool dropsRecorded = false; ///< `question` replaces the recorded question, and does not add to it.

    [[nodiscard]] bool asksAnything() const {
        return question.limit || question.assumePreemption || slower || dropsRecorded;
    }
};

struct Watchdog {
    std::optional<Nanos> limit;      ///< Empty: this GPU has no watchdog.
    std::optional<Nanos> configured; ///< The registry's TdrDelay, where it is set.
    bool batched = false;            ///< The driver may pack several launches into one batch.
    bool battery = false;
    Preemption preemption = Preemption::Unknown;
    Cards cards = Cards::ThisPc;

    /// Whether all unfinished work counts against one timeout, and not only the longest kernel.
    [[nodiscard]] bool countsPiles() const { return batched && preemption != Preemption::Yes; }

    /// The watchdog to judge by under this question. A question never lengthens this PC's limit, and never assumes
    /// preemption on a PC that is known to count all queued work against one timeout.
    [[nodiscard]] Watchdog asked(const Question& question) const {
        const bool knownToCountPiles = batched && preemption == Preemption::No;
        Watchdog watchdog = *this;
        if (question.limit) {
            watchdog.limit = std::min(*question.limit, limit.value_or(*question.limit));
            watchdog.batched = true;
            watchdog.preemption = knownToCountPiles ? Preemption::No : Preemption::Unknown;
            watchdog.cards = Cards::AnyWindowsPc;
        }
        if (question.assumePreemption && !knownToCountPiles) {
            watchdog.preemption = Preemption::Yes;
            watchdog.cards = Cards::Preempting;
        }
        return watchdog;
    }

    /// This watchdog, or where there is none, a Windows one.
    [[nodiscard]] Watchdog orWindows() const {
        return limit ? *this : asked({.limit = kWindowsLimit, .assumePreemption = cards == Cards::Preempting});
    }

    /// Exposure must stay under this to be safe. Unplugging a laptop can slow its GPU thirtyfold, so a PC with a
    /// battery needs the wider margin.
    [[nodiscard]] Nanos margin() const { return limit.value_or(kWindowsLimit) / (battery ? 40 : 4); }
};

/// Launches that one stream holds before a call blocks, as measured under Linux.
inline constexpr unsigned kUsualQueueLaunches = 1021;

/// Streams beyond this many share their queues.
inline constexpr std::uint64_t kHardwareQueues = 8;

/// A queue's capacity under CUDA_SCALE_LAUNCH_QUEUES.
inline unsigned scaledQueue(unsigned launches, std::string_view scale) {
    constexpr unsigned kReserved = 3;
    for (const auto& [name, quarters] :
         {std::pair<std::string_view, unsigned>{"0.25x", 1}, {"0.5x", 2}, {"2x", 8}, {"4x", 16}})
        if (name == scale)
            return std::clamp((launches + kReserved) * quarters / 4, kReserved + 1, 30000U) - kReserved;
    return launches;
}

/// The facts about a PC, besides its watchdog, that the analysis may use. An empty value is unknown.
struct Conditions {
    std::optional<bool> onBattery;
    std::optional<unsigned> otherCudaPrograms;
    std::optional<unsigned> pastResets;
    std::optional<unsigned> topClockMegahertz;
    std::optional<unsigned> architecture; ///< Such as 86.
    std::optional<unsigned> multiprocessors;
    unsigned queueLaunches = kUsualQueueLaunches;
    bool timeoutMayCrash = false; ///< Windows is set to a blue screen at the first timeout, or that cannot be read.
    bool launchBlocking = false;
};

struct DeviceEntry {
    std::string id;
    std::string name;
};

struct Machine {
    DeviceEntry device;
    bool simulated = false;
    unsigned cores = 0;
    Watchdog watchdog;
    std::vector<DeviceEntry> gpus;
    Conditions conditions;
    std::vector<Fact> facts; ///< For people only: no rule reads them.

    /// Empty if it is not known.
    [[nodiscard]] std::string fact(std::string_view id) const {
        const auto found = std::ranges::find(facts, id, &Fact::id);
        return found != facts.end() ? found->value : "";
    }
};

} // namespace qs
