// Later versions of these records only add fields at the end.

#include "core/tap/activity_records.hpp"

#include "core/tap/sightings.hpp"

namespace qs::tap {
namespace {

template <class Result, class Visit>
Result visit(const CUpti_Activity& activity, Result otherwise, Visit use) {
    switch (activity.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: return use(reinterpret_cast<const CUpti_ActivityKernel9&>(activity));
    case CUPTI_ACTIVITY_KIND_MEMCPY: return use(reinterpret_cast<const CUpti_ActivityMemcpy5&>(activity));
    case CUPTI_ACTIVITY_KIND_MEMCPY2: return use(reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(activity));
    case CUPTI_ACTIVITY_KIND_MEMSET: return use(reinterpret_cast<const CUpti_ActivityMemset4&>(activity));
    default: return otherwise;
    }
}

bool hasEnded(const auto& record) {
    return record.start != 0 && record.end >= record.start;
}

Direction directionOf(std::uint8_t copyKind) {
    switch (copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return Direction::ToDevice;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return Direction::ToHost;
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD: return Direction::OnDevice;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP: return Direction::ToPeer;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return Direction::OnHost;
    default: return Direction::Unknown;
    }
}

void addDetails(const CUpti_ActivityKernel9& kernel, TapWork& work) {
    work.name = kernelNameFor(kernel.name);
    const auto extentOf = [](auto... lengths) { return LaunchShape::Extent{static_cast<std::uint32_t>(lengths)...}; };
    work.shape = LaunchShape::of(extentOf(kernel.gridX, kernel.gridY, kernel.gridZ),
                                 extentOf(kernel.blockX, kernel.blockY, kernel.blockZ), kernel.registersPerThread,
                                 static_cast<std::uint32_t>(kernel.staticSharedMemory + kernel.dynamicSharedMemory));
    work.size = work.shape.blocks();
}

void addDetails(const CUpti_ActivityMemset4& memset, TapWork& work) {
    work.kind = OperationKind::Memset;
    work.size = memset.bytes;
}

void addDetails(const auto& copy, TapWork& work) {
    work.kind = OperationKind::Copy;
    work.size = copy.bytes;
    work.direction = directionOf(copy.copyKind);
    work.pageable =
        copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE || copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
}

} // namespace

bool isFinished(const CUpti_Activity& activity) {
    return visit(activity, true, [](const auto& record) { return hasEnded(record); });
}

std::optional<TapWork> workOf(const CUpti_Activity& activity) {
    return visit(activity, std::optional<TapWork>(), [](const auto& record) {
        const bool ended = hasEnded(record);
        TapWork work{.key = callKey(theTap().process, record.correlationId),
                     .start = Nanos(record.start),
                     .end = Nanos(ended ? record.end : 0),
                     .device = record.deviceId,
                     .stream = record.streamId,
                     .graph = record.graphId};
        addDetails(record, work);
        return work;
    });
}

const char* symbolOf(const CUpti_Activity& activity) {
    return activity.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL
               ? reinterpret_cast<const CUpti_ActivityKernel9&>(activity).name
               : nullptr;
}

} // namespace qs::tap
