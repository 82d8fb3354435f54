#include "core/tap/steer/work.hpp"

#include "core/tap/sightings.hpp"
#include "core/tap/steer/contexts.hpp"
#include "core/tap/steer/holds.hpp"
#include "core/tap/steer/host_listener.hpp"
#include "core/tap/steer/orders.hpp"
#include "core/tap/steer/proof.hpp"
#include "core/tap/steer/splitter.hpp"
#include "core/tap/steer/waits.hpp"

#include <bit>

namespace qs::tap {
namespace {

void tellLeftWhole(const char* kernel, const SplitObstacle& obstacle) {
    if (isRecorded())
        tell(TapLeftWhole{.name = kernelNameFor(kernel),
                          .what = obstacle.what.empty() ? 0 : nameFor(obstacle.what, codeNames),
                          .obstacle = static_cast<std::uint64_t>(obstacle.kind)});
}

/// One call that queues work, from its beginning to its return.
class OpenWork {
public:
    OpenWork(const CallShape& shape, const CUpti_CallbackData& data, const TapEnter& call, bool isTrial)
        : shape_(shape), data_(data), call_(call), flight_(flightOf(call)), isTrial_(isTrial) {}

    std::uint32_t begin() {
        const Controls controls = controlsNow();
        Lock lock = flight_.lock();
        lane_ = flight_.lanes.of(call_).get();
        const std::uint64_t key = identify();
        noteWorkBeforeWait(key);
        const bool isFollowed = controls.chunk != Steering::kOff || controls.queued != Steering::kOff || isTrial_;
        if (isFollowed && size_ > 0)
            cost_ = flight_.costs.of(key);

        if (cost_ && wantsSplitting(controls.chunk))
            if (const std::uint32_t part = split(lock); part > 0)
                return part;
        if (!entered_)
            flight_.lanes.enter(lock, *lane_);
        entered_ = true;
        if (isFollowed)
            holdAndTime(lock);
        return 0;
    }

    void end(bool succeeded) {
        if (!entered_)
            return;
        Lock lock = flight_.lock();
        if (splitter_)
            splitter_->finish(lock, succeeded);
        else if (succeeded)
            addWhole(lock);
        else
            flight_.cancelTiming(start_);
        flight_.lanes.leave(*lane_, isAlone_);
    }

private:
    /// Sets the size of work that can be timed, and returns what makes it the same work.
    std::uint64_t identify() {
        std::uint64_t what = call_.name;
        if (call_.call == TapCall::Launch) {
            what = wordAt(data_.functionParams,
                          shape_.hasConfig ? offsetof(cuLaunchKernelEx_params, f) : offsetof(cuLaunchKernel_params, f));
            size_ = call_.amount;
        } else if (call_.call == TapCall::Graph) {
            what = wordAt(data_.functionParams, offsetof(cuGraphLaunch_params, hGraph));
            size_ = 1;
        } else if (call_.call == TapCall::AsyncCopy || call_.call == TapCall::Memset) {
            size_ = std::max<std::uint64_t>(wordAt(data_.functionParams, shape_.bytes), 1);
        }
        // A handle leaves its highest byte free.
        return what ^ static_cast<std::uint64_t>(std::bit_width(size_)) << 56U;
    }

    [[nodiscard]] bool wantsSplitting(Nanos chunk) {
        if (call_.call != TapCall::Launch || cost_->staysWhole || (chunk == Steering::kOff && !isTrial_))
            return false;
        // Its last launch may have ended since anyone looked.
        if (!cost_->isTrusted())
            flight_.reap();
        if (cost_->watchesArguments())
            noteArguments();
        // Its arguments can be watched only once its twin has been found.
        const bool mayLoadTwinNow =
            cost_->toldObstacle == Obstacle::HeldUp && !cost_->twinIsLoaded && flight_.load().places == 0;
        const std::optional<Nanos> expected = cost_->expected(size_);
        return !expected || *expected > chunk || cost_->isInDoubt() || mayLoadTwinNow || isTrial_;
    }

    void noteArguments() {
        cost_->noteArguments(AskedLaunch(shape_, data_, lane_->stream).hashOfArguments(cost_->parameters));
    }

    std::uint32_t leaveWhole(const SplitObstacle& obstacle, bool forGood) {
        cost_->staysWhole = forGood;
        if (std::exchange(cost_->toldObstacle, obstacle.kind) != obstacle.kind)
            tellLeftWhole(data_.symbolName, obstacle);
        return 0;
    }

    std::uint32_t split(Lock& lock) {
        constexpr std::uint32_t kProofPart = 5;
        const AskedLaunch launch(shape_, data_, lane_->stream);
        if (!theTap().orders->makeTwins || proofHasFailed())
            return leaveWhole({Obstacle::Unproved}, true);
        if (const std::optional<Obstacle> obstacle = launch.obstacle())
            return leaveWhole({*obstacle}, false);
        const std::uint32_t leastBlocks = isTrial_ ? kProofPart : multiprocessors();
        if (size_ <= leastBlocks)
            return leaveWhole({Obstacle::FewBlocks}, false);
        const auto known = knownOf(data_.symbolName);
        if (const auto* obstacle = std::get_if<SplitObstacle>(&known))
            return leaveWhole(*obstacle, true);

        const auto& kernel = std::get<TwinnedKernel>(known);
        if (!holdUntil(flight_, lock, call_, [&] { return Splitter::hasPlacesIn(*lane_); }) ||
            (!cost_->twinIsLoaded && !drain(flight_, lock, call_)))
            return leaveWhole({Obstacle::HeldUp}, false);
        lock.unlock();
        const std::optional<TwinFunctions> functions = findTwin(launch.asked.f, kernel.twin);
        twin_ = std::make_unique<TwinLaunch>(launch, kernel);
        const bool fits = functions && twin_->prepare(*functions);
        lock.lock();
        cost_->twinIsLoaded = true;
        if (!fits)
            return leaveWhole({functions ? Obstacle::TwinUnfit : Obstacle::NoPtx}, !functions);
        if (cost_->parameters.empty() && !kernel.parameters.empty()) {
            cost_->parameters = kernel.parameters;
            noteArguments();
            // It has run whole, with arguments that no one saw.
            if (cost_->expected(size_))
                cost_->doubt();
        }

        isAlone_ = flight_.lanes.enterToSplit(lock, *lane_, theTap().orders->patience);
        entered_ = true;
        if (!isAlone_)
            return leaveWhole({Obstacle::HeldUp}, false);
        call_.subject = isRecorded() ? kernelNameFor(data_.symbolName) : 0;
        splitter_ = std::make_unique<Splitter>(flight_, *lane_, call_, cost_, *twin_, leastBlocks);
        const std::uint32_t part = splitter_->launchParts(lock);
        if (part == 0)
            splitter_.reset();
        else
            noteSplitLaunch();
        return part;
    }

    bool listensToHost(Lock& lock) {
        if (call_.call != TapCall::Launch || size_ != 1)
            return false;
        if (!cost_->listensToHost) {
            // Asking may load the kernel, which can wait for the GPU.
            lock.unlock();
            const bool listens = mayListenToHost(AskedLaunch(shape_, data_, lane_->stream).asked);
            lock.lock();
            cost_->listensToHost = listens;
        }
        return cost_->listensToHost.value_or(false);
    }

    /// What a kernel may be waiting for is not held merely because its cost is unknown.
    bool mayBeAwaited() {
        constexpr unsigned kMostAwaited = 16;
        if (listens_ || lane_->listeners == 0 || lane_->calls - lane_->callsAtListener >= kMostAwaited)
            return false;
        flight_.reap();
        return lane_->listeners > 0;
    }

    void holdAndTime(Lock& lock) {
        const auto loadNow = [&] { return cost_ ? cost_->load(size_) : Load{.places = 1}; };
        listens_ = listensToHost(lock);
        holdUntil(flight_, lock, call_, [&] {
            return flight_.hasRoomFor(loadNow()) || (mayBeAwaited() && flight_.hasTimeFor(loadNow().time));
        });
        const bool isTimed = cost_ && cost_->wantsTiming(size_, flight_.surprises()) && findPlacesForTiming(lock);
        load_ = loadNow();
        if (!isTimed)
            return;
        cost_->beginTiming(flight_.surprises(), monotonicNow());
        version_ = cost_->version();
        start_ = flight_.startTiming(lock, *lane_);
    }

    bool findPlacesForTiming(Lock& lock) {
        const auto areFree = [&] { return lane_->ownPlaces + kPlacesOfTiming <= kMostPlacesForTiming; };
        flight_.reap();
        // Other work may take them each time that they come free.
        const bool isOverdue = monotonicNow() - cost_->lastTimedAt() > 2 * flight_.load().time;
        return isOverdue && !mayBeAwaited() ? holdUntil(flight_, lock, call_, areFree) : areFree();
    }

    void addWhole(Lock& lock) {
        const unsigned ownPlaces = start_ != nullptr ? kPlacesOfTiming : 0;
        const bool isOnlyPiece = lane_->unmarked.places == 0;
        flight_.add(*lane_, load_ + Load{.places = ownPlaces});
        if (start_ == nullptr && !listens_ && !flight_.wantsMark(*lane_))
            return;
        Mark mark{.start = start_,
                  .ownPlaces = ownPlaces,
                  .patience = theTap().orders->patience,
                  .cost = isOnlyPiece ? cost_ : nullptr};
        if (cost_ && cost_->outlastedPatience)
            mark.patience = 0ns;
        if (listens_) {
            ++lane_->listeners;
            lane_->callsAtListener = lane_->calls;
        }
        mark.ended = [cost = cost_, size = size_, version = version_, lane = lane_,
                      listens = listens_](std::optional<Took> took) {
            lane->listeners -= listens ? 1 : 0;
            if (took)
                cost->timed(size, took->own, version);
        };
        flight_.mark(lock, *lane_, call_, std::move(mark));
    }

    const CallShape& shape_;
    const CUpti_CallbackData& data_; ///< Only for `begin`.
    TapEnter call_;
    InFlight& flight_;
    bool isTrial_;
    Lane* lane_ = nullptr; ///< It stays while a call on it is open.
    std::shared_ptr<WorkCost> cost_;
    std::uint64_t size_ = 0;
    std::uint64_t version_ = 0;
    Load load_;
    CUevent start_ = nullptr;
    bool listens_ = false;
    bool entered_ = false;
    bool isAlone_ = false;
    std::unique_ptr<TwinLaunch> twin_;
    std::unique_ptr<Splitter> splitter_;
};

/// Not on the heap, and not an optional, whose destructor would run before the thread's last calls.
struct OpenSlot {
    OpenWork* work = nullptr;
    alignas(OpenWork) std::array<std::byte, sizeof(OpenWork)> room{};
};

/// Inlined, it would be looked up again for each member that is touched.
[[gnu::noinline]] OpenSlot& openSlot() {
    static thread_local OpenSlot slot;
    return slot;
}

} // namespace

std::uint32_t beforeWork(const CallShape& shape, const CUpti_CallbackData& data, const TapEnter& call) {
    const bool isTrial = isProving();
    // The trial waits for the GPU, so it is best made before any work is queued.
    if (theTap().orders->makeTwins && !isTrial) [[maybe_unused]]
        static const bool tried = !anyCaptureIsOpen() && splittingIsProved(data.context);
    OpenSlot& slot = openSlot();
    slot.work = new (slot.room.data()) OpenWork(shape, data, call, isTrial);
    return slot.work->begin();
}

void afterWork(bool succeeded) {
    const auto destroy = [](OpenWork* work) { std::destroy_at(work); };
    if (const std::unique_ptr<OpenWork, decltype(destroy)> work(std::exchange(openSlot().work, nullptr)); work)
        work->end(succeeded);
}

void noteCapturedLaunch(const CUpti_CallbackData& data) {
    static Sightings told;
    if (isRecorded() && controlsNow().chunk != Steering::kOff && told.isNews(kernelNameFor(data.symbolName)))
        tellLeftWhole(data.symbolName, {Obstacle::Captured});
}

} // namespace qs::tap
