#include "core/tap/steer/splitter.hpp"

#include "core/tap/steer/holds.hpp"
#include "core/tap/steer/orders.hpp"
#include "core/tap/steer/proof.hpp"

namespace qs::tap {
namespace {

constexpr unsigned kPlacesOfPart = 1 + kPlacesOfTiming;

std::atomic<bool> mayLeaveStream = true;

} // namespace

void keepPartsInTheirStream() {
    mayLeaveStream = false;
}

Splitter::Splitter(InFlight& flight, Lane& lane, const TapEnter& call, std::shared_ptr<WorkCost> cost, TwinLaunch& twin,
                   std::uint32_t leastBlocks)
    : flight_(flight), lane_(lane), call_(call), cost_(std::move(cost)), twin_(twin), leastBlocks_(leastBlocks),
      version_(cost_->version()) {
    progress_->told = {.name = call.subject, .inOrder = twin.isInOrder() ? 1U : 0U};
}

bool Splitter::hasPlacesIn(const Lane& lane) {
    return lane.ownPlaces + 2 * kPlacesOfPart <= kMostOwnPlaces;
}

Nanos Splitter::Progress::timeOf(std::uint32_t blocks) const {
    return lastBlocks > 0 ? scaled(lastTime, static_cast<double>(blocks) / lastBlocks) : 0ns;
}

void Splitter::followChunk() {
    // Under a limit, switching off applies from the next launch: what is left of this one may be far too long.
    if (const Nanos asked = controlsNow().chunk; asked != Steering::kOff || !theTap().orders->hasLimit())
        chunk_ = asked;
}

std::uint32_t Splitter::mostUnpaced() const {
    // Once a part has been timed, nothing is left in front of the others, and their places come free by themselves.
    constexpr std::uint32_t kOnceRunning = 64;
    if (progress_->lastBlocks > 0)
        return kOnceRunning;
    // This leaves some for the next launch.
    constexpr std::uint32_t kOfOneLaunch = 6;
    return std::min(kOfOneLaunch, kMostOwnPlaces - std::min(lane_.ownPlaces + kPlacesOfTiming, kMostOwnPlaces - 1));
}

Splitter::Part Splitter::nextPart(bool paced) const {
    const std::uint32_t left = twin_.blocks() - launched_;
    if (isProving() || chunk_ == Steering::kOff)
        return {isProving() ? std::min(left, leastBlocks_) : left};

    std::shared_ptr<queuescope::Pacer> pacer = cost_->pacer(chunk_, leastBlocks_);
    std::uint64_t size = pacer->next();
    // Where one block outlasts the chunk, the pacer tries larger parts to see whether they take longer.
    if (const Nanos least = progress_->timeOf(leastBlocks_); least > 0ns)
        size = std::min<std::uint64_t>(size,
                                       leastBlocks_ * std::max<std::int64_t>(theTap().orders->longestPart / least, 1));
    // A last wave that is partly empty takes as long as a full one.
    if (size > twin_.wave())
        size -= size % twin_.wave();
    if (!paced)
        return {.blocks = left,
                .launches =
                    static_cast<std::uint32_t>(std::min<std::uint64_t>((left + size - 1) / size, mostUnpaced()))};
    return {.blocks = static_cast<std::uint32_t>(std::min<std::uint64_t>(size, left)), .sizedBy = std::move(pacer)};
}

// A part ends with the GPU waiting for its slowest block. The next one fills that time if it is in another stream.
bool Splitter::mayOverlap(std::uint32_t blocks) const {
    // Beside each other, parts that one block's time governs would hide that from the pacer.
    constexpr int kFarShorter = 8;
    const bool hasShortBlocks = progress_->timeOf(blocks) <= (blocks >= twin_.wave() ? chunk_ : chunk_ / kFarShorter);
    // So would a far larger one, of the chunk before a change.
    const bool isAlike = progress_->blocksInFlight / 4 <= blocks;
    // Once a part has been timed, all that the launch had to wait for has ended. Streams can share a queue, so a part
    // could be stuck behind other work that waits for this kernel.
    return !twin_.isInOrder() && mayLeaveStream && progress_->lastBlocks > 0 && progress_->inFlight == 1 &&
           hasShortBlocks && isAlike && flight_.othersAreIdle(lane_, call_.thread);
}

void Splitter::chooseLane(Lock& lock, bool isLast) {
    part_.lane = &lane_;
    if (!isLast && mayOverlap(part_.blocks)) {
        side_ = flight_.lanes.makeSide();
        if (side_) {
            part_.lane = side_->marks.empty() ? side_.get() : &lane_;
            part_.blocksBeside = progress_->blocksInFlight;
        }
    } else if (const LanePointer side = std::exchange(side_, nullptr)) {
        flight_.follow(lock, lane_, *side, call_);
    }
    part_.start = flight_.startTiming(lock, *part_.lane);
}

void Splitter::markPart(Lock& lock) {
    // A kernel that has a twin polls for nothing, so it ends by itself unless other work keeps it from running.
    constexpr Nanos kPatienceAlone = 30s;
    const std::uint32_t blocks = part_.blocks;
    const Nanos expected = std::max(progress_->timeOf(blocks), cost_->expected(blocks).value_or(0ns));
    const bool alone =
        flight_.marks() == progress_->inFlight && flight_.load().places <= kPlacesOfPart * progress_->inFlight;
    if (launched_ == 0 && isRecorded())
        tell(progress_->told);
    launched_ += blocks;
    progress_->allLaunched = launched_ == twin_.blocks();
    ++progress_->inFlight;
    progress_->blocksInFlight += blocks;
    const unsigned places = part_.launches + kPlacesOfTiming;
    flight_.add(*part_.lane, {progress_->lastBlocks > 0 ? progress_->timeOf(blocks) : expected, places});

    const auto ended = [progress = progress_, cost = cost_, part = part_, all = twin_.blocks(), least = leastBlocks_,
                        version = version_, isTold = isRecorded()](std::optional<Took> took) {
        --progress->inFlight;
        progress->blocksInFlight -= part.blocks;
        progress->told.parts += part.launches;
        if (took) {
            // The part beside it ran in the same time, unless the driver ran one after the other.
            const double share = static_cast<double>(part.blocks) / (part.blocks + part.blocksBeside);
            const Nanos time = std::max(scaled(took->own, share), took->added);
            if (part.sizedBy)
                part.sizedBy->done(part.blocks, time);
            progress->lastBlocks = part.blocks;
            progress->lastTime = time;
            progress->blocksTimed += part.blocks;
            progress->told.whole += took->added;
            progress->told.leastPart = std::max(progress->told.leastPart, part.blocks <= least ? time : 0ns);
        }
        if (!progress->allLaunched || progress->inFlight > 0 || progress->blocksTimed == 0)
            return;
        progress->told.whole = scaled(progress->told.whole, static_cast<double>(all) / progress->blocksTimed);
        cost->timed(all, progress->told.whole, version);
        if (isTold)
            tell(progress->told);
    };
    flight_.mark(lock, *part_.lane, call_,
                 {.start = part_.start,
                  .ownPlaces = places,
                  .patience = alone ? kPatienceAlone : std::max(theTap().orders->patience, 2 * expected),
                  .ended = ended,
                  .overlaps = part_.blocksBeside > 0 || lastOverlapped_});
    lastOverlapped_ = part_.blocksBeside > 0;
}

std::uint32_t Splitter::launchParts(Lock& lock) {
    for (std::uint32_t number = 1;; ++number) {
        followChunk();
        // Until a part has been timed, the pacer would only repeat its size.
        const bool paced = holdUntil(flight_, lock, call_, [&] {
            return progress_->inFlight <= (progress_->lastBlocks > 0 ? 1U : 0U) &&
                   flight_.hasRoomFor({progress_->timeOf(nextPart(true).blocks), kPlacesOfPart});
        });
        followChunk();
        // A first part that cannot be waited for would only use up places.
        const bool willBeTimed = progress_->lastBlocks > 0 || (number == 1 && !flight_.isStuck(monotonicNow()));
        part_ = nextPart(paced && willBeTimed);
        const bool isLast = launched_ + part_.blocks == twin_.blocks();
        chooseLane(lock, isLast);
        if (!isLast) {
            lock.unlock();
            const CUresult result = twin_.launch(part_.lane->stream, launched_, part_.blocks, number);
            lock.lock();
            if (result == CUDA_SUCCESS) {
                markPart(lock);
                continue;
            }
            // The program's call takes all that is left, and gets the error if there still is one.
            flight_.cancelTiming(part_.start);
            part_ = {twin_.blocks() - launched_};
            chooseLane(lock, true);
        }
        return leaveLastToCall(lock, number);
    }
}

std::uint32_t Splitter::leaveLastToCall(Lock& lock, std::uint32_t number) {
    std::uint32_t first = launched_;
    std::uint32_t made = 0;
    lock.unlock();
    for (; made + 1 < part_.launches; ++made) {
        const std::uint32_t blocks = (twin_.blocks() - first) / (part_.launches - made);
        if (twin_.launch(lane_.stream, first, blocks, number + made) != CUDA_SUCCESS)
            break;
        first += blocks;
    }
    lock.lock();
    part_.launches = made + 1;
    if (first == 0) {
        flight_.cancelTiming(part_.start);
        return 0;
    }
    twin_.leaveToCall(first);
    return number + made;
}

void Splitter::finish(Lock& lock, bool launched) {
    if (launched)
        markPart(lock);
    else
        flight_.cancelTiming(part_.start);
}

} // namespace qs::tap
