#pragma once

#include "core/tap/tap.hpp"

#include <array>
#include <atomic>
#include <string>

namespace qs::tap {

/// Never 0, and its two lowest bits are free.
inline std::uint64_t hashOf(std::string_view bytes) {
    return (std::hash<std::string_view>{}(bytes) & ~std::uint64_t{3}) | 4U;
}

template <class Value>
std::string_view bytesOf(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Counts how often each hash has come, up to 3, for any number of threads and in a fixed space.
class Sightings {
public:
    static constexpr unsigned kUntracked = 4;

    /// Returns how often it had come before, or kUntracked if there is no room for it.
    unsigned count(std::uint64_t hash) {
        constexpr std::uint64_t kMost = 3;
        constexpr std::size_t kMostProbes = 16;
        for (std::size_t probe = 0; probe < kMostProbes; ++probe) {
            std::atomic<std::uint64_t>& slot = slots_[((hash >> 3U) + probe) % slots_.size()];
            std::uint64_t seen = slot.load(std::memory_order_relaxed);
            if (seen == 0 && slot.compare_exchange_strong(seen, hash + 1))
                return 0;
            if ((seen & ~kMost) != hash)
                continue;
            const auto before = static_cast<unsigned>(seen & kMost);
            if (before < kMost)
                slot.compare_exchange_strong(seen, seen + 1);
            return before;
        }
        return kUntracked;
    }

    /// Counts the hash, and returns true if it may not have been sent to the reader yet.
    bool isNews(std::uint64_t hash) {
        const unsigned before = count(hash);
        return before == 0 || before == kUntracked;
    }

private:
    std::array<std::atomic<std::uint64_t>, 1U << 15U> slots_{};
};

/// Returns the hash by which records refer to the text, and tells the reader the text if it is new.
inline std::uint64_t nameFor(std::string_view text, Sightings& told, RecordType type = RecordType::TapName) {
    constexpr std::size_t kLongest = 8000;
    const std::uint64_t hash = hashOf(text);
    if (theTap().records && told.isNews(hash))
        theTap().records->writeText(type, std::string(bytesOf(hash)).append(text.substr(0, kLongest)));
    return hash;
}

/// Kernels' and calls' names. Ranges have a table of their own, since a program may never repeat one.
inline Sightings codeNames;

inline std::uint64_t kernelNameFor(const char* symbol) {
    return nameFor(symbol != nullptr ? symbol : "unnamed kernel", codeNames);
}

} // namespace qs::tap
