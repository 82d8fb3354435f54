#include "core/engine/prober.hpp"

#include "core/model/segment.hpp"
#include "core/model/text_form.hpp"

namespace qs {

Prober::Prober(Gpu& gpu, const Work& work, Budget budget)
    : gpu_(gpu), work_(work), budget_(budget), ledger_(gpu, 1, 4) {
    gpu.resetState();
}

Nanos Prober::tryNewSize(std::uint64_t first, std::uint64_t items, std::optional<Nanos> predicted) {
    gpu_.records.writeText(RecordType::Attempt, toText(Attempt{work_.traits.name, items, predicted, gpu_.host.now()}));
    // Syncing a disk at each of twenty steps would make the sliders lag, and a step this short harms nothing even
    // at a thirtieth of the speed. A user's kernel may surprise, so each of its sizes waits.
    if (budget_.guarded() && (!predicted || *predicted > budget_.ceiling() / 30 || !work_.traits.builtIn))
        gpu_.awaitDisk();
    return repeat(first, items);
}

Nanos Prober::repeat(std::uint64_t first, std::uint64_t items) {
    if (gpu_.inbox.hasMail())
        throw Interrupted{};
    LaunchArgs args = gpu_.baseArgs();
    ledger_.addTo(args, 0);
    args.first = work_.place(first, items);
    args.count = items;
    args.flags = PublishOwn;
    ledger_.open(0, {}, budget_.deadline(gpu_.mailbox()));
    work_.launch(gpu_.streams(1).front(), args);
    gpu_.synchronize();

    const Ledger::Stamps stamps = ledger_.stamps(0, launches_++);
    if (gpu_.inbox.hasMail())
        throw Interrupted{};
    if (stamps.status == LaunchStatus::Cut)
        throw DeadlinePassed{};
    if (stamps.status != LaunchStatus::Done)
        throw WrongOutput("A kernel ended without stamping its time, so the GPU did not really run it.");
    return std::max<Nanos>(stamps.end - stamps.start, 1ns);
}

CostShape Prober::surveyCosts() {
    const std::uint64_t total = work_.traits.totalItems;
    const std::uint64_t places = std::min<std::uint64_t>(33, total);
    const Nanos longEnough = std::min<Nanos>(1ms, budget_.ceiling() / 8);
    std::vector<double> seconds(places);
    Nanos longest = tryNewSize(0, 1, std::nullopt);
    // The size grows until the work, and not the launch around it, is what is being timed.
    for (std::uint64_t items = 1;; items *= 2) {
        const Nanos bound = 2 * std::exchange(longest, 0ns);
        for (std::uint64_t place = 0; place < places; ++place) {
            const std::uint64_t first = places == 1 ? 0 : (total - items) * place / (places - 1);
            Nanos time = place == 0 ? tryNewSize(first, items, bound) : repeat(first, items);
            if (time <= budget_.ceiling())
                time = std::min(time, repeat(first, items));
            seconds[place] = toSeconds(time);
            longest = std::max(longest, time);
            // It will be refused whatever the rest costs.
            if (time > budget_.ceiling())
                return {total,
                        [&](std::uint64_t item) { return item * 1024 / total == first * 1024 / total ? 1 : 0.5; }};
        }
        if (longest >= longEnough || 2 * items * places > total)
            break;
    }
    return {total, [&](std::uint64_t item) {
                const double at =
                    static_cast<double>(item) / static_cast<double>(total) * static_cast<double>(places - 1);
                const auto before = static_cast<std::size_t>(at);
                return std::lerp(seconds[before], seconds[std::min(before + 1, seconds.size() - 1)],
                                 at - static_cast<double>(before));
            }};
}

} // namespace qs
