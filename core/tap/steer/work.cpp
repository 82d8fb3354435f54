#include "core/tap/steer/work.hpp"

#include "core/tap/sightings.hpp"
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

/// Loading code can wait for the whole GPU, and so for a kernel that waits for this thread.
bool drain(InFlight& flight, InFlight::Lock& lock, const TapEnter& call) {
    return flight.holdUntil(lock, call,
                            [&] { return flight.marks() == 0 && flight.unmarkedWorkHasEnded(call.thread); });
}

/// A library can be loaded by a thread that has no context. On a PC with one card, its primary one serves for the
/// trial.
struct BorrowedContext {
    BorrowedContext() {
        const OwnCalls own;
        int cards = 0;
        cuda().DeviceGetCount(&cards);
        if (cards == 1 && cuda().DevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS)
            cuda().CtxSetCurrent(context);
    }
    ~BorrowedContext() {
        if (context == nullptr)
            return;
        const OwnCalls own;
        cuda().CtxSetCurrent(nullptr);
        cuda().DevicePrimaryCtxRelease(0);
        InFlight::forgetUnlessActive(0);
    }
    BorrowedContext(const BorrowedContext&) = delete;
    BorrowedContext& operator=(const BorrowedContext&) = delete;

    CUcontext context = nullptr;
};

/// One call that queues work, from its beginning to its return.
class OpenWork {
public:
    OpenWork(const CallShape& shape, const CUpti_CallbackData& data, const TapEnter& call)
        : shape_(shape), data_(data), call_(call), flight_(InFlight::of(call)) {}

    std::uint32_t begin() {
        const Controls controls = controlsNow();
        InFlight::Lock lock = flight_->lock();
        lane_ = flight_->laneOf(call_);
        const std::uint64_t key = identify();
        noteWorkBeforeWait(key);
        const bool isFollowed = controls.chunk != Steering::kOff || controls.queued != Steering::kOff || isProving();
        if (isFollowed && size_ > 0)
            cost_ = flight_->costOf(key);

        if (cost_ && wantsSplitting(controls.chunk))
            if (const std::uint32_t part = split(lock); part > 0)
                return part;
        if (!entered_)
            flight_->enter(lock, *lane_);
        entered_ = true;
        if (isFollowed)
            holdAndTime(lock);
        return 0;
    }

    void end(bool succeeded) {
        if (!entered_)
            return;
        InFlight::Lock lock = flight_->lock();
        if (splitter_)
            splitter_->finish(lock, succeeded);
        else if (succeeded)
            addWhole(lock);
        else
            flight_->spare(start_);
        flight_->leave(*lane_, isAlone_);
    }

private:
    /// Sets the size of work that can be timed, and returns what makes it the same work.
    std::uint64_t identify() {
        std::array<std::uint64_t, 2> traits{call_.name, 0};
        if (call_.call == TapCall::Launch) {
            traits[0] = reinterpret_cast<std::uintptr_t>(AskedLaunch(shape_, data_, lane_->stream).asked.f);
            size_ = call_.amount;
        } else if (call_.call == TapCall::Graph) {
            traits[0] = reinterpret_cast<std::uintptr_t>(
                static_cast<const cuGraphLaunch_params*>(data_.functionParams)->hGraph);
            size_ = 1;
        } else if (call_.call == TapCall::AsyncCopy || call_.call == TapCall::Memset) {
            size_ = std::max<std::uint64_t>(wordAt(data_.functionParams, shape_.bytes), 1);
        }
        traits[1] = std::bit_width(size_);
        return hashOf(bytesOf(traits));
    }

    [[nodiscard]] bool wantsSplitting(Nanos chunk) {
        if (call_.call != TapCall::Launch || cost_->staysWhole || (chunk == Steering::kOff && !isProving()))
            return false;
        // Its last launch may have ended since anyone looked.
        if (!cost_->isTrusted())
            flight_->reap();
        const std::optional<Nanos> expected = cost_->expected(size_);
        return !expected || *expected > chunk || isProving();
    }

    std::uint32_t leaveWhole(const SplitObstacle& obstacle, bool forGood) {
        cost_->staysWhole = forGood;
        if (std::exchange(cost_->toldObstacle, obstacle.kind) != obstacle.kind)
            tellLeftWhole(data_.symbolName, obstacle);
        return 0;
    }

    std::uint32_t split(InFlight::Lock& lock) {
        constexpr std::uint32_t kProofPart = 5;
        const AskedLaunch launch(shape_, data_, lane_->stream);
        if (!theTap().orders->makeTwins || proofHasFailed())
            return leaveWhole({Obstacle::Unproved}, true);
        if (const std::optional<Obstacle> obstacle = launch.obstacle())
            return leaveWhole({*obstacle}, false);
        const std::uint32_t leastBlocks = isProving() ? kProofPart : multiprocessors();
        if (size_ <= leastBlocks)
            return leaveWhole({Obstacle::FewBlocks}, false);
        const auto known = knownOf(data_.symbolName);
        if (const auto* obstacle = std::get_if<SplitObstacle>(&known))
            return leaveWhole(*obstacle, true);

        const auto& kernel = std::get<TwinnedKernel>(known);
        // Behind work that may wait for this thread, the parts of a few launches would fill the queue.
        constexpr std::size_t kMostMarksWhenStuck = 104;
        flight_->reap();
        if ((flight_->marks() > kMostMarksWhenStuck && flight_->isStuck(monotonicNow())) ||
            (!cost_->twinIsLoaded && !drain(*flight_, lock, call_)))
            return leaveWhole({Obstacle::HeldUp}, false);
        lock.unlock();
        const std::optional<TwinFunctions> functions = findTwin(launch.asked.f, kernel.twin);
        twin_ = std::make_unique<TwinLaunch>(launch, kernel);
        const bool fits = functions && twin_->prepare(*functions);
        lock.lock();
        cost_->twinIsLoaded = true;
        if (!fits)
            return leaveWhole({functions ? Obstacle::TwinUnfit : Obstacle::NoPtx}, !functions);

        isAlone_ = flight_->enterToSplit(lock, *lane_);
        entered_ = true;
        if (!isAlone_)
            return leaveWhole({Obstacle::HeldUp}, false);
        call_.subject = isRecorded() ? kernelNameFor(data_.symbolName) : 0;
        splitter_ = std::make_unique<Splitter>(*flight_, *lane_, call_, cost_, *twin_, leastBlocks);
        const std::uint32_t part = splitter_->launchParts(lock);
        if (part == 0)
            splitter_.reset();
        else
            noteSplitLaunch();
        return part;
    }

    bool listensToHost(InFlight::Lock& lock) {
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
        flight_->reap();
        return lane_->listeners > 0;
    }

    void holdAndTime(InFlight::Lock& lock) {
        // Events take places in the queue too, and nothing may be there to keep it from filling.
        constexpr std::size_t kMostTimed = 32;
        const auto loadNow = [&] { return cost_ ? cost_->load(size_) : Load{.places = 1}; };
        listens_ = listensToHost(lock);
        const bool went = flight_->holdUntil(lock, call_, [&] {
            return flight_->hasRoomFor(loadNow()) || (mayBeAwaited() && flight_->hasTimeFor(loadNow().time));
        });
        constexpr std::size_t kHarmlessMarks = 8;
        mayAddEvents_ = went || lane_->marks.size() < kHarmlessMarks;
        const bool isDue = mayAddEvents_ && cost_ && cost_->wantsTiming(size_, flight_->surprises());
        if (isDue)
            flight_->reap();
        load_ = loadNow();
        if (isDue && lane_->marks.size() < kMostTimed)
            start_ = flight_->record(lock, *lane_);
    }

    void addWhole(InFlight::Lock& lock) {
        load_.places += start_ != nullptr ? 2 : 0;
        const bool isOnlyPiece = lane_->unmarked.places == 0;
        flight_->add(*lane_, load_);
        if (start_ == nullptr && !(mayAddEvents_ && (listens_ || flight_->wantsMark(*lane_))))
            return;
        Mark mark{.start = start_, .patience = theTap().orders->patience, .cost = isOnlyPiece ? cost_ : nullptr};
        if (cost_ && cost_->outlastedPatience)
            mark.patience = 0ns;
        if (listens_) {
            ++lane_->listeners;
            lane_->callsAtListener = lane_->calls;
        }
        mark.ended = [cost = cost_, size = size_, lane = lane_.get(), listens = listens_](std::optional<Took> took) {
            lane->listeners -= listens ? 1 : 0;
            if (took)
                cost->timed(size, took->own);
        };
        flight_->mark(lock, *lane_, call_, std::move(mark));
    }

    const CallShape& shape_;
    const CUpti_CallbackData& data_; ///< Only for `begin`.
    TapEnter call_;
    std::shared_ptr<InFlight> flight_;
    InFlight::LanePointer lane_;
    std::shared_ptr<WorkCost> cost_;
    std::uint64_t size_ = 0;
    Load load_;
    CUevent start_ = nullptr;
    bool listens_ = false;
    /// Few after a hold has given up: they could fill the queue behind a kernel that waits for this thread.
    bool mayAddEvents_ = true;
    bool entered_ = false;
    bool isAlone_ = false;
    std::unique_ptr<TwinLaunch> twin_;
    std::unique_ptr<Splitter> splitter_;
};

thread_local OpenWork* open = nullptr;

} // namespace

std::uint32_t beforeWork(const CallShape& shape, const CUpti_CallbackData& data, const TapEnter& call) {
    // The trial waits for the GPU, so it is best made before any work is queued.
    if (theTap().orders->makeTwins && !isProving()) [[maybe_unused]]
        static const bool tried = !anyCaptureIsOpen() && splittingIsProved(data.context);
    open = new OpenWork(shape, data, call);
    return open->begin();
}

void afterWork(bool succeeded) {
    if (const std::unique_ptr<OpenWork> work(std::exchange(open, nullptr)); work)
        work->end(succeeded);
}

void noteCapturedLaunch(const CUpti_CallbackData& data) {
    static Sightings told;
    if (isRecorded() && controlsNow().chunk != Steering::kOff && told.isNews(kernelNameFor(data.symbolName)))
        tellLeftWhole(data.symbolName, {Obstacle::Captured});
}

void beforeLoad(const CUpti_CallbackData& data, const TapEnter& call) {
    // Every call that loads from memory has the image as its second parameter.
    auto& parameters = *static_cast<cuModuleLoadData_params*>(const_cast<void*>(data.functionParams));
    if (!theTap().orders->makeTwins || proofHasFailed())
        return;
    std::optional<BorrowedContext> borrowed;
    parameters.image = imageToLoad(parameters.image, [&] {
        if (anyCaptureIsOpen() && !isProving())
            return false;
        if (data.context == nullptr) {
            if (borrowed.emplace().context == nullptr)
                return false;
            bool isIdle = true;
            InFlight::withEach([&](InFlight& flight) {
                flight.reap();
                isIdle = isIdle && flight.load().places == 0;
            });
            return isIdle && splittingIsProved(borrowed->context);
        }
        const std::shared_ptr<InFlight> flight = InFlight::of(call);
        if (InFlight::Lock lock = flight->lock(); !drain(*flight, lock, call))
            return false;
        return splittingIsProved(data.context);
    });
}

} // namespace qs::tap
