#include "core/capture/watch/call_queue.hpp"

#include <algorithm>

namespace qs {
namespace {

/// A process that sends no pulse for this long has died or been stopped, and holds the others up no longer.
constexpr Nanos kSilence = 2s;
/// Some seconds of calls at the highest rate. Past it they go with what is known of them.
constexpr std::size_t kMostHeld = 1 << 20;

bool isPart(const TapEnter& enter) {
    return enter.call == TapCall::Launch && enter.part > 0;
}

} // namespace

Nanos TappedCall::timeOfWork() const {
    Nanos time{};
    for (const TapWork& each : work)
        time = std::min(time + std::max(each.end - each.start, 0ns), kTimeHorizon);
    return time;
}

void CallQueue::enter(const TapEnter& enter, std::uint64_t range) {
    calls_.push_back({enter, range});
    open_.push_back(std::prev(calls_.end()));
    if (isPart(enter))
        ++parts_[enter.key].calls;
    else if (queuesWork(enter.call))
        queuers_[enter.key] = &calls_.back();
}

void CallQueue::leave(const TapReturn& returned) {
    const auto open =
        std::find_if(open_.rbegin(), open_.rend(), [&](Place call) { return call->enter.key == returned.key; });
    if (open == open_.rend())
        return;
    const auto call = *open;
    open_.erase(std::next(open).base());
    call->returned = returned;
    if (call->setAside)
        calls_.splice(calls_.end(), aside_, call);
}

bool CallQueue::addWork(const TapWork& work) {
    if (const auto parts = parts_.find(work.key); parts != parts_.end()) {
        // The rest is steering's own: it copies a kernel's constants in front of the first part.
        if (work.kind == OperationKind::Kernel)
            parts->second.work[work.serial] = work;
        return true;
    }
    const auto call = queuers_.find(work.key);
    if (call != queuers_.end())
        call->second->work.push_back(work);
    return call != queuers_.end();
}

void CallQueue::addPart(const TapPart& part) {
    if (const auto parts = parts_.find(part.key); parts != parts_.end())
        parts->second.told[part.part] = part;
}

void CallQueue::addUnannounced(const TapWork& work) {
    unannounced_[{work.key, work.serial}] = work;
}

void CallQueue::note(const TapPulse& pulse) {
    Reporter& latest = pulses_[pulse.process];
    if (pulse.whole == pulse.time || pulse.wholeBeforeSerial != latest.wholeBeforeSerial)
        latest.movedAt = pulse.time;
    latest.whole = std::max(latest.whole, pulse.whole);
    latest.wholeBeforeSerial = std::max(latest.wholeBeforeSerial, pulse.wholeBeforeSerial);
    latest.time = std::max(latest.time, pulse.time);
    latest.reported = std::max(latest.reported, pulse.reported);
    now_ = std::max(now_, pulse.time);
}

void CallQueue::close(Nanos time) {
    closed_ = true;
    now_ = std::max(now_, time);
    while (!open_.empty()) {
        const TapEnter& enter = open_.front()->enter;
        const bool waits = !queuesWork(enter.call);
        leave({.key = enter.key, .time = std::max(time, enter.time), .result = waits ? TapReturn::kNotReady : 0});
    }
}

Nanos CallQueue::reportedBy(std::uint32_t process, Nanos TapPulse::*mark) const {
    const auto pulse = pulses_.find(process);
    if (closed_)
        return Nanos::max();
    if (pulse == pulses_.end())
        return now_ - kSilence;
    return now_ - pulse->second.time > kSilence ? now_ - kSilence : pulse->second.*mark;
}

bool CallQueue::isReporting(std::uint32_t process) const {
    const auto pulse = pulses_.find(process);
    return !closed_ && pulse != pulses_.end() && now_ - pulse->second.time <= kSilence;
}

TappedCall* CallQueue::setAsideBlocked() {
    // Setting a launch or a copy aside puts its work out of order, so it gets time to return.
    constexpr Nanos kPatience = 500ms;
    if (calls_.empty() || calls_.front().returned)
        return nullptr;
    TappedCall& call = calls_.front();
    const Nanos patience = queuesWork(call.enter.call) ? kPatience : 0ns;
    if (reportedBy(processOf(call.enter.key)) <= call.enter.time + patience && calls_.size() < kMostHeld)
        return nullptr;
    call.setAside = true;
    aside_.splice(aside_.end(), calls_, calls_.begin());
    return &call;
}

const TappedCall* CallQueue::ready() const {
    if (calls_.empty() || !calls_.front().returned)
        return nullptr;
    const TappedCall& call = calls_.front();
    const TapCall kind = call.enter.call;
    // A kernel's times can follow it later, but other work cannot. So it is given longer, in case CUPTI is late.
    const bool lacksWork = queuesWork(kind) && kind != TapCall::Launch && kind < TapCall::HostFunction &&
                           call.work.empty() && call.returned->result == 0;
    const Nanos needed = (queuesWork(kind) ? call.returned->time : call.enter.time) + (lacksWork ? kSilence : 0ns);
    // Nothing else says how many kernels a graph has, or which kernel is a part's.
    const std::uint32_t process = processOf(call.enter.key);
    const auto lacksNothing = [&] {
        return (kind != TapCall::Graph && !isPart(call.enter)) ||
               reportedBy(process, &TapPulse::whole) > call.returned->time || oldestIsWhole();
    };
    // How many blocks ended in a part is known only once the next has started.
    const bool lacksBlocks = isPart(call.enter) && call.returned->result == 0 && isReporting(process) &&
                             !parts_.at(call.enter.key).told.contains(call.enter.part);
    return (reportedBy(process) > needed && !lacksBlocks && lacksNothing()) || calls_.size() >= kMostHeld ? &call
                                                                                                          : nullptr;
}

std::optional<std::uint64_t> CallQueue::serialThatEndsOldest() const {
    const TapEnter& oldest = calls_.front().enter;
    const auto witness =
        std::find_if(std::next(calls_.begin(), isPart(oldest) ? 0 : 1), calls_.end(), [&](const auto& call) {
            return processOf(call.enter.key) == processOf(oldest.key) && call.enter.thread == oldest.thread &&
                   call.enter.call < TapCall::HostFunction;
        });
    if (witness == calls_.end())
        return std::nullopt;
    if (!isPart(witness->enter))
        return witness->work.empty() ? std::nullopt : std::optional(witness->work.front().serial);
    const auto& work = parts_.at(witness->enter.key).work;
    return work.empty() ? std::nullopt : std::optional(work.begin()->first);
}

bool CallQueue::oldestIsWhole() const {
    const TappedCall& call = calls_.front();
    const auto pulse = pulses_.find(processOf(call.enter.key));
    return pulse != pulses_.end() && (pulse->second.whole > call.returned->time ||
                                      serialThatEndsOldest().value_or(UINT64_MAX) < pulse->second.wholeBeforeSerial);
}

TappedCall CallQueue::pop() {
    if (const auto queuer = queuers_.find(calls_.front().enter.key);
        queuer != queuers_.end() && queuer->second == &calls_.front())
        queuers_.erase(queuer);
    TappedCall call = std::move(calls_.front());
    calls_.pop_front();
    if (!isPart(call.enter))
        return call;

    // The last call also takes the work of any part whose own was not seen.
    Parts& parts = parts_.at(call.enter.key);
    const bool isLast = --parts.calls == 0;
    while (!parts.work.empty() && (isLast || (call.work.empty() && call.returned->result == 0)))
        call.work.push_back(parts.work.extract(parts.work.begin()).mapped());
    if (const auto told = parts.told.extract(call.enter.part); told && call.returned->result == 0) {
        call.part = told.mapped();
        call.enter.blocks = call.part->blocks;
        if (!call.work.empty()) {
            TapWork& work = call.work.front();
            work.size = call.part->blocks;
            work.shape = firstShapes_.try_emplace(call.part->launch, work.shape).first->second;
        }
        if (call.part->isLast != 0)
            firstShapes_.erase(call.part->launch);
    }
    if (isLast)
        parts_.erase(call.enter.key);
    return call;
}

std::optional<TapWork> CallQueue::popUnannounced(const TappedCall* before) {
    // Each process's oldest is looked at. Correlation ids rise with each call, also with those that are not seen.
    for (auto entry = unannounced_.begin(); entry != unannounced_.end();) {
        const TapWork work = entry->second;
        const std::uint32_t process = processOf(work.key);
        bool isDue =
            work.queuedAfter < std::min(reportedBy(process), before != nullptr ? before->enter.time : Nanos::max());
        if (before != nullptr && processOf(before->enter.key) == process && work.key != callKey(process, 0))
            isDue = work.key < before->enter.key || (work.start != 0ns && work.start < before->enter.time);
        if (isDue) {
            unannounced_.erase(entry);
            return work;
        }
        entry = unannounced_.upper_bound({callKey(process, UINT32_MAX), UINT64_MAX});
    }
    return std::nullopt;
}

Nanos CallQueue::longestStandstill() const {
    Nanos longest{};
    for (const auto& [process, pulse] : pulses_)
        longest = std::max(longest, pulse.time - pulse.movedAt);
    return longest;
}

Nanos CallQueue::goneUntil() const {
    Nanos until = calls_.empty() ? now_ : std::min(now_, calls_.front().enter.time);
    for (const auto& [process, pulse] : pulses_)
        if (now_ - pulse.time <= kSilence)
            until = std::min(until, pulse.reported);
    return until;
}

} // namespace qs
