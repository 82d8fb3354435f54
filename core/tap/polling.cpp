#include "core/tap/polling.hpp"

#include "core/model/figures.hpp"
#include "core/tap/stacks.hpp"
#include "core/tap/tap.hpp"

#include <algorithm>
#include <array>

namespace qs::tap {
namespace {

struct Run {
    TapEnter last; ///< Its time is that of the first query.
    Nanos end{};
    Nanos tightSince{};
    std::optional<Nanos> cpuBefore;
    std::array<std::uint64_t, 16> pending{}; ///< The streams and events that were lately not ready.
};

thread_local Run run;

std::uint64_t handleOf(const TapEnter& query) {
    return query.call == TapCall::EventPoll ? query.event : query.stream;
}

void write(std::uint64_t result, bool stillInLoop) {
    if (!isRecorded()) {
        run.last.queries = 0;
        return;
    }
    const std::optional<Nanos> cpu = threadCpuTime();
    const Nanos length = run.end - run.last.time;
    tell(run.last);
    tell(TapReturn{.key = run.last.key,
                   .time = run.end,
                   .cpu = cpu && run.cpuBefore ? std::min(*cpu - *run.cpuBefore, length) : -1ns,
                   .stack = stillInLoop ? stackIfSlow(length) : 0,
                   .result = result});
    run.last.queries = 0;
}

} // namespace

void noteQuery(const TapEnter& query, std::uint64_t result) {
    const bool notReady = result == TapReturn::kNotReady;
    const Nanos now = monotonicNow();
    // A thread that looks in now and then is not waiting.
    if (now - run.end > kLongestPoll)
        endPolling();
    const std::uint32_t queries = run.last.queries;
    if (queries == 0 && result == CUDA_SUCCESS)
        return;
    if (queries == 0) {
        run.cpuBefore = isRecorded() ? threadCpuTime() : std::nullopt;
        run.tightSince = now;
        run.pending = {};
    }
    const Nanos begin = queries == 0 ? now : run.last.time;
    run.last = query;
    run.last.time = begin;
    run.last.queries = queries + 1;
    run.end = now;

    // A loop over several streams goes on past those that were ready all along.
    const bool wasPending = std::ranges::count(run.pending, handleOf(query)) > 0;
    if (notReady && !wasPending)
        run.pending[queries % run.pending.size()] = handleOf(query);
    if (!notReady && (wasPending || result != CUDA_SUCCESS))
        write(result, true);
    else if (now - begin > kLongestPoll)
        write(TapReturn::kNotReady, true);
}

Nanos timeInTightLoop() {
    const Nanos now = monotonicNow();
    if (run.last.queries == 0 || now - run.end > kTightLoop)
        run.tightSince = now;
    return now - run.tightSince;
}

void endPolling() {
    // A single query only prompts the driver.
    if (run.last.queries > 1)
        write(TapReturn::kNotReady, false);
    run.last.queries = 0;
}

} // namespace qs::tap
