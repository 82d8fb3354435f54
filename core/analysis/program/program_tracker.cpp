#include "core/analysis/program/program_tracker.hpp"

namespace qs {
namespace {

/// Several times what the queues hold, even with large graphs in them.
constexpr std::size_t kMostRecent = 1 << 17;
/// More than the GPU's clock is ever off by.
constexpr Nanos kClockSlack = 1ms;

/// The driver feeds a copy with pageable memory to the GPU in small pieces, for as long as its call lasts. Only the
/// rest is ever queued at once.
Span queuedPartOf(const GpuOperation& operation, Span ran, Span call) {
    return operation.pageable ? Span{std::clamp(call.end, ran.begin, ran.end), ran.end} : ran;
}

void lower(std::optional<Nanos>& least, Nanos time) {
    least = std::min(least.value_or(time), time);
}

} // namespace

ProgramTracker::ProgramTracker(const Segment& segment, Traces& traces, Figures& figures,
                               const std::vector<double>& factors, Span within)
    : segment_(segment), traces_(traces), figures_(figures), program_(figures.program.emplace()), within_(within),
      clocks_(segment), slower_(factors, segment.plan.queueLaunches), activity_(traces, figures, within) {
    if (segment.plan.settings.steering)
        unheld_.emplace(std::vector{1.0}, segment.plan.queueLaunches);
}

void ProgramTracker::Before::include(const Known& operation) {
    if (operation.end >= end) {
        end = operation.end;
        kernel = operation.kernel;
    }
    endIsExact &= operation.kind < OperationKind::HostFunction;
    if (operation.kind == OperationKind::HostFunction)
        hostFunction = operation.site;
}

const ProgramTracker::Known* ProgramTracker::find(std::uint64_t operation) const {
    const auto found = std::ranges::lower_bound(recent_, operation, {}, &Known::id);
    return found != recent_.end() && found->id == operation ? &*found : nullptr;
}

ProgramTracker::Before ProgramTracker::gatherEarlier(const EventBlock& block, std::uint32_t call, const Known* tail) {
    earlier_.clear();
    if (tail != nullptr)
        earlier_.push_back(*tail);
    for (const Link& link : block.linksOf(call))
        if (const Known* operation = find(link.operation))
            earlier_.push_back(*operation);
    Before before;
    for (const Known& operation : earlier_)
        before.include(operation);
    return before;
}

bool ProgramTracker::tally(const HostCall& call, const Before& before, bool mayHideWait, std::uint32_t launched) {
    constexpr Nanos kSlowLaunch = 100us;
    constexpr std::uint32_t kFewestInLoop = 4;
    if (call.kind == CallKind::GuardWait) {
        program_.heldBySteering.add(call.span);
        return call.awaited != Awaited::Unknown;
    }
    const Nanos length = call.span.length();
    const Span waited{call.span.begin, std::min(before.end, call.span.end)};
    // Work can end by chance during a call that is slow for reasons of its own.
    const bool hidesWait = mayHideWait && before.end <= call.span.end + kClockSlack && waited.length() >= kLongWait &&
                           (call.kind == CallKind::Submit || 2 * waited.length() >= length);
    // A program that asks twice, with other work between, may go on whatever the answer.
    if (call.kind == CallKind::Poll && call.error == 0 && call.queries < kFewestInLoop)
        return false;
    const bool certain = call.awaited != Awaited::Unknown;
    const auto count = [&](CallRole role, Span held, std::uint32_t kernel) {
        if (role == CallRole::Failed || within_.overlaps(held))
            calls_.add(role, call, held, kernel);
    };
    if (call.error != 0)
        count(CallRole::Failed, call.span, kNone);
    else if (call.kind == CallKind::Poll)
        count(CallRole::Poll, call.span, before.kernel);
    else if (call.kind == CallKind::Wait && length >= kLongWait)
        count(CallRole::Wait, call.span, before.kernel);
    else if (hidesWait)
        count(CallRole::HiddenWait, waited, before.kernel);
    else if (certain || call.kind == CallKind::Wait)
        count(CallRole::ShortWait, call.span, before.kernel);
    else if (call.kind == CallKind::Submit && length >= kSlowLaunch)
        count(CallRole::SlowLaunch, call.span, launched);

    // A program's first wait may be what starts CUDA. A trace's may be for work from before it began.
    const bool mayBeForWork = !recent_.empty() || !segment_.plan.coverage.wholeRun;
    if (call.kind == CallKind::Wait && certain && before.endIsExact && mayBeForWork)
        program_.unseenWork.offer(call.span.end - std::max({call.span.begin, before.end, lastKnownEnd()}),
                                  call.span.end);
    const bool reallyWaited = before.endIsExact && before.end > call.span.begin && before.end < kTimeHorizon;
    if (certain && call.error == 0 && reallyWaited)
        lower(leastWake_, call.span.end - before.end);
    return call.error == 0 && (certain || hidesWait);
}

void ProgramTracker::coverAfter(const HostCall& call, const Known& operation) {
    if (operation.end > call.span.end + kClockSlack)
        return;
    Covers& covers = covers_[call.thread];
    std::uint64_t& last =
        (call.kind == CallKind::GuardWait ? covers.bySteering : covers.byOwnWaits)[operation.place.stream];
    last = std::max(last, operation.place.call);
    covers.until = std::max(covers.until, call.span.end);
}

void ProgramTracker::addCallWithoutWork(const EventBlock& block, std::uint32_t index) {
    const HostCall& call = block.calls()[index];
    if (unheld_ && call.kind == CallKind::GuardWait)
        unheld_->leaveOut(call.span);
    if (tally(call, gatherEarlier(block, index, nullptr), call.kind == CallKind::Other))
        for (const Known& operation : earlier_)
            coverAfter(call, operation);
    // Where it is not known what a wait was for, it covers only what it saw end.
    const Known* last = call.lastCovered && call.awaited == Awaited::Unknown ? find(*call.lastCovered) : nullptr;
    if (last != nullptr && last->end > call.span.begin && last->end <= call.span.end)
        coverAfter(call, *last);
}

void ProgramTracker::addCallsBefore(const EventBlock& block, const GpuOperation& operation) {
    const auto isBefore = [&](std::uint32_t call) {
        return operation.call != kNone ? call < operation.call : block.calls()[call].span.end <= operation.noticed;
    };
    for (; nextCall_ < block.calls().size() && isBefore(nextCall_); ++nextCall_)
        addCallWithoutWork(block, nextCall_);
}

void ProgramTracker::endBlock(const EventBlock& block) {
    for (; nextCall_ < block.calls().size(); ++nextCall_)
        addCallWithoutWork(block, nextCall_);
    nextCall_ = 0;
}

SlowerCards::Place ProgramTracker::submit(Span call, std::uint32_t thread, const GpuOperation& operation) {
    const std::uint32_t stream = operation.stream;
    const auto apply = [&](Covers& covered) {
        for (const auto& [itsStream, last] : std::exchange(covered.bySteering, {}))
            slower_.cover({last, itsStream});
        for (const auto& [itsStream, last] : std::exchange(covered.byOwnWaits, {}))
            withEachModel([place = SlowerCards::Place{last, itsStream}](SlowerCards& cards) { cards.cover(place); });
        withEachModel([&](SlowerCards& cards) { cards.workUntil(std::min(covered.until, call.begin)); });
    };
    // A thread that only fetches results does not hold back the one that makes them.
    if (const auto own = covers_.find(thread); own != covers_.end() && calls_.setsPace(thread))
        apply(own->second);
    // Which thread queued work with no call is not known.
    if (thread == kNone)
        for (auto& [other, covered] : covers_)
            apply(covered);
    // A part follows the end of the one before. By itself, the program would have queued them all at once.
    if (operation.part > 1 && !earlier_.empty())
        slower_.cover(earlier_.front().place);
    slower_.workUntil(call.begin);
    if (unheld_ && operation.part <= 1)
        unheld_->workUntil(call.begin);
    SlowerCards::Place place;
    withEachModel([&](SlowerCards& cards) {
        place = cards.submit(stream);
        for (const Known& earlier : earlier_)
            if (earlier.place.stream != stream)
                cards.dependOn(place, earlier.place);
    });
    return place;
}

void ProgramTracker::addToPiles(Span call, std::optional<Span> ran, Nanos standIn, const Known& operation) {
    busy_.forget(call.begin);
    const Nanos time = ran ? ran->length() : standIn;
    const Nanos alone = ran ? busy_.add(*ran) : standIn;
    if (!ran && operation.end >= kTimeHorizon)
        neverStarted_ = std::min(neverStarted_ + standIn, kTimeHorizon);
    const Nanos inherited =
        std::clamp(segment_.inherited.until - call.begin, 0ns, std::max(segment_.inherited.work, 0ns));
    const Nanos pile = busy_.after(call.begin) + neverStarted_ + inherited;
    if (pile > figures_.backlog.value)
        program_.pileAt = operation.site;
    figures_.backlog.offer(pile, call.begin);
    traces_[Trace::Pile].add(call.begin, toMicros(pile));
    if (call.begin >= segment_.inherited.until)
        program_.settledPile = std::max(program_.settledPile, pile);
    withEachModel([&](SlowerCards& cards) { cards.addWork(time, alone, call.begin, operation.site); });
}

void ProgramTracker::addCopy(const GpuOperation& operation, Span ran, const Site& site) {
    const auto kindOf = [](const auto& copy) { return std::tuple{copy.kind, copy.direction, copy.pageable}; };
    auto copies = std::ranges::find(program_.copies, kindOf(operation), kindOf);
    if (copies == program_.copies.end())
        copies = program_.copies.insert(copies, {operation.kind, operation.direction, operation.pageable});
    if (ran.length() >= copies->time.longest.value)
        copies->longestAt = site;
    copies->time.add(ran);
    copies->bytes += static_cast<double>(operation.size);
}

void ProgramTracker::add(const EventBlock& block, std::size_t index, Nanos standIn) {
    const GpuOperation& operation = block.operations()[index];
    if (index == 0)
        nextCall_ = 0;
    addCallsBefore(block, operation);
    const Span call = block.callOf(operation);
    const bool opensCall = operation.call != kNone && operation.call == nextCall_;
    const bool laterNode = operation.call != kNone && !opensCall && !recent_.empty();
    const bool isKernel = operation.kind == OperationKind::Kernel;
    const bool finished = operation.status != LaunchStatus::Unfinished;
    const auto [tail, isFirstInStream] = tails_.try_emplace(operation.stream);
    const Before before =
        gatherEarlier(block, opensCall ? operation.call : kNone, isFirstInStream ? nullptr : &tail->second);

    std::optional<Span> ran;
    const std::optional<Nanos> start = clocks_.toHost(operation.start);
    if (const auto end = finished ? clocks_.toHost(operation.end) : segment_.end; start && end && *end >= *start)
        ran = Span{*start, *end};
    const Nanos leastEnd = ran ? ran->end : std::max(before.end, call.end);
    const Site site = block.siteOf(operation);
    if (isKernel && operation.call != kNone)
        calls_.noteLaunchFrom(site.thread);
    const Known known{.id = operation.id,
                      .end = finished ? leastEnd : kTimeHorizon,
                      .kernel = isKernel ? operation.name : before.kernel,
                      .place = laterNode ? recent_.back().place : submit(call, site.thread, operation),
                      .kind = operation.kind,
                      .site = site};
    addToPiles(call, ran ? std::optional(queuedPartOf(operation, *ran, call)) : ran, isKernel ? standIn : 0ns, known);
    program_.hostFunctions += operation.kind == OperationKind::HostFunction ? 1 : 0;
    program_.graphKernels += isKernel && operation.graph != kNone ? 1 : 0;

    if (opensCall) {
        const HostCall& hostCall = block.calls()[nextCall_++];
        if (tally(hostCall, before, operation.kind == OperationKind::Copy && operation.graph == kNone,
                  known.site.kernel)) {
            earlier_.push_back(known);
            for (const Known& covered : earlier_)
                coverAfter(hostCall, covered);
        }
    }
    if (ran) {
        if (opensCall)
            lower(leastLead_, ran->begin - call.begin);
        // A copy that holds its thread is a wait too.
        if (opensCall && block.calls()[operation.call].awaited != Awaited::Unknown && before.endIsExact)
            program_.unseenWork.offer(ran->begin - std::max({call.begin, before.end, lastKnownEnd()}), ran->begin);
        if (!isKernel)
            addCopy(operation, *ran, known.site);
        // What holds up a graph's later nodes, or work whose call was not seen, is not known.
        const bool readinessIsKnown = opensCall && before.endIsExact;
        // It may also be behind work of the last setting.
        const Nanos earlierEnd = std::max(before.end, std::min(segment_.inherited.until, ran->begin));
        activity_.advanceTo(call.begin);
        activity_.add({.ran = *ran,
                       .queued = call.end,
                       .ready = readinessIsKnown ? std::max(call.end, earlierEnd) : ran->begin,
                       .hostFunction = before.hostFunction,
                       .site = known.site,
                       .items = operation.size,
                       .isKernel = isKernel,
                       .done = finished});
        program_.lastEnd = finished ? std::max(program_.lastEnd, ran->end) : program_.lastEnd;
    }

    // A graph's branches can end in any order, and its stream goes on only after all of them.
    const Nanos streamEnd = laterNode ? std::max(known.end, tail->second.end) : known.end;
    tail->second = known;
    tail->second.end = streamEnd;
    recent_.push_back(tail->second);
    if (recent_.size() > kMostRecent)
        recent_.pop_front();
}

void ProgramTracker::conclude() {
    activity_.conclude();
    program_.calls = calls_.figures();
    std::ranges::stable_sort(program_.copies, std::greater{},
                             [](const CopyFigures& copies) { return copies.time.total; });
    program_.pileUnheld = unheld_ ? unheld_->piles().front().peak.value : 0ns;
    program_.slowerPiles = slower_.piles();
    for (SlowerPile& pile : program_.slowerPiles)
        if (const Nanos least = std::min(scaled(figures_.backlog.value, pile.factor), kTimeHorizon);
            least > pile.peak.value)
            pile = {pile.factor, {least, figures_.backlog.at}, program_.pileAt};
    if (leastLead_ && leastWake_ && !segment_.plan.coverage.clockError)
        figures_.clockError = std::max(std::chrono::abs(*leastLead_), std::chrono::abs(*leastWake_));
}

} // namespace qs
