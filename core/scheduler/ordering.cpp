#include "core/scheduler/ordering.hpp"

namespace qs::scheduler {
namespace {

/// A call that blocks gives no sign of having reached the driver. A busy system lets a ready thread run within this.
constexpr Nanos kTimeToReachDriver = 10ms;

/// Whether CUDA orders the call after the stream's earlier work, or may do so.
bool comesAfter(const OpenCall& call, const Stream& stream) {
    switch (call.kind) {
    case CallKind::EventWait: return false;
    case CallKind::DeviceWait: return call.device == stream.facts.device;
    case CallKind::ProcessWide: return true;
    default:
        return areOrdered(*call.itsStream, stream) || (call.reachesOtherDevices && call.device != stream.facts.device);
    }
}

/// Work whose code was not read may poll for the result of a launch in another stream. If it, or anything behind it,
/// came between two parts, it could fill the GPU or their hardware queue, and the next part would never start. More
/// urgent work overtakes that launch without steering too.
bool couldStarve(const OpenCall& call, const Stream& stream) {
    return call.meetsOpaqueWork && call.device == stream.facts.device && call.priority >= stream.facts.priority;
}

/// Such a call waits for pausable launches in all streams, even later ones. So new ones in turn wait for it.
bool followsAllLaunches(const OpenCall& call) {
    return call.kind == CallKind::ProcessWide || call.mayStallQueue;
}

} // namespace

bool waitsFor(const OpenCall& call, const Stream& stream) {
    switch (call.kind) {
    case CallKind::DeviceWait: return call.context == stream.facts.context;
    case CallKind::BlockingCopy: return areOrdered(*call.itsStream, stream);
    case CallKind::StreamWait:
        // Only the new work of a blocking stream waits for the legacy one.
        return call.itsStream == &stream || (call.itsStream->facts.isLegacy && areOrdered(*call.itsStream, stream));
    default: return false;
    }
}

bool mustFollowLaunch(const OpenCall& call, const Stream& stream, Serial launch) {
    // A wait that a launch has overtaken covers one part of it, and no more.
    if (onlyWaits(call.kind) && call.serial < launch)
        return false;
    return comesAfter(call, stream) || (call.mayStallQueue && call.device == stream.facts.device) ||
           couldStarve(call, stream);
}

bool mustFollow(const OpenCall& later, const OpenCall& earlier) {
    const bool recordsEvent = later.kind == CallKind::RecordEvent || earlier.kind == CallKind::RecordEvent;
    if (recordsEvent && later.event == earlier.event)
        return true;
    if (later.asParts && (followsAllLaunches(earlier) || couldStarve(earlier, *later.itsStream)))
        return true;
    if (earlier.asParts && couldStarve(later, *earlier.itsStream))
        return true;
    // A stalled hardware queue holds up work of any stream, such as that which passes a held wait for the whole GPU.
    if (later.mayStallQueue && later.device == earlier.device &&
        (!onlyWaits(earlier.kind) || earlier.kind == CallKind::DeviceWait))
        return true;
    if (goesIntoStream(earlier.kind))
        return comesAfter(later, *earlier.itsStream);
    if (!goesIntoStream(later.kind) || !waitsFor(earlier, *later.itsStream))
        return false;
    // A held wait for the whole GPU would stop every thread for as long as a launch takes. Work that is sure to end may
    // pass it, which only makes that wait a little longer.
    return earlier.kind != CallKind::DeviceWait || earlier.step != Decision::Step::Hold || later.mayStallQueue ||
           later.work.polls;
}

bool waitsItsTurn(const OpenCall& call, const OpenCall& other, Nanos now, Nanos limit) {
    if (other.step == Decision::Step::Prepare && call.mayStallQueue)
        return true;
    const bool cameFirst = other.arrivedAt + kJitter <= call.arrivedAt;
    if (!other.hasProceeded())
        return cameFirst && mustFollow(call, other);
    // What is on its way into the driver could otherwise land between two parts.
    const bool keepsPlace = (cameFirst && other.wasDelayed) || (call.asParts && !onlyWaits(other.kind));
    return keepsPlace && now < other.proceededAt + (other.mayBlock() ? kTimeToReachDriver : limit) &&
           mustFollow(call, other);
}

} // namespace qs::scheduler
