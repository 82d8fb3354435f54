#include "core/tap/steer/lanes.hpp"

#include <algorithm>

namespace qs::tap {
namespace {

/// The driver may give a destroyed stream's handle to another.
constexpr Lanes::Key kRetired{0, 0};

} // namespace

LanePointer Lanes::findOrAdd(Key key) {
    if (const auto known = byKey_.find(key); known != byKey_.end())
        return known->second;
    auto lane = std::make_shared<Lane>(Lane{.stream = reinterpret_cast<CUstream>(key.first), .owner = key.second});
    unsigned flags = 0;
    if (const OwnCalls own; key.first > kPerThreadStream && cuda().StreamGetFlags(lane->stream, &flags) == CUDA_SUCCESS)
        lane->blocking = (flags & CU_STREAM_NON_BLOCKING) == 0;
    return byKey_.emplace(key, std::move(lane))->second;
}

LanePointer Lanes::retire(const TapEnter& call) {
    auto entry = byKey_.extract(keyOf(call));
    if (!entry)
        return nullptr;
    LanePointer lane = entry.mapped();
    lane->isGone = true;
    last_ = nullptr;
    entry.key() = kRetired;
    byKey_.insert(std::move(entry));
    dropRetired();
    return lane;
}

void Lanes::dropRetired() {
    for (auto [entry, end] = byKey_.equal_range(kRetired); entry != end;) {
        const bool isInUse = !entry->second->marks.empty() || entry->second->openCalls > 0;
        entry = isInUse ? std::next(entry) : byKey_.erase(entry);
    }
}

LanePointer Lanes::makeSide() {
    const OwnCalls own;
    if (CUstream stream = nullptr; !side_ && cuda().StreamCreate(&stream, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS)
        side_ = findOrAdd({reinterpret_cast<std::uintptr_t>(stream), 0});
    return side_;
}

std::vector<LanePointer> Lanes::busy() const {
    std::vector<LanePointer> busy;
    for (const auto& [key, lane] : byKey_)
        if (lane->busy)
            busy.push_back(lane);
    return busy;
}

bool Lanes::anyInTheWay(const Lane& lane, bool (*is)(const Lane&)) const {
    return std::ranges::any_of(byKey_, [&](const auto& entry) {
        const Lane& other = *entry.second;
        const bool takeTurns =
            lane.blocking && other.blocking && (lane.stream == CU_STREAM_LEGACY || other.stream == CU_STREAM_LEGACY);
        return (&other == &lane || takeTurns) && is(other);
    });
}

// This wait has no end of its own, since all of the splitting thread's have.
void Lanes::awaitSplits(Lock& lock, const Lane& lane) {
    callEnded_.wait(lock, [&] { return !anyInTheWay(lane, [](const Lane& it) { return it.splitting; }); });
}

bool Lanes::enterToSplit(Lock& lock, Lane& lane, Nanos patience) {
    awaitSplits(lock, lane);
    lane.splitting = true;
    ++splits_;
    const auto isAlone = [&] { return !anyInTheWay(lane, [](const Lane& it) { return it.openCalls > 0; }); };
    const bool alone = callEnded_.wait_for(lock, patience, isAlone);
    ++lane.openCalls;
    if (!alone) {
        endSplit(lane);
        callEnded_.notify_all();
    }
    return alone;
}

void Lanes::endSplit(Lane& lane) {
    lane.splitting = false;
    --splits_;
}

} // namespace qs::tap
