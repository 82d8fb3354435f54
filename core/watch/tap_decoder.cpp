#include "core/watch/tap_decoder.hpp"

#include "core/base/quantity.hpp"
#include "core/kernel/symbol_names.hpp"
#include "core/model/text_form.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

template <class Struct>
void give(Recorder& recorder, RecordType type, const Struct& value) {
    recorder.take({type, {reinterpret_cast<const char*>(&value), sizeof value}});
}

template <class Struct>
void give(Recorder& recorder, const Struct& value) {
    give(recorder, Struct::kType, value);
}

std::string describe(const TapHello& refusal) {
    using Status = TapHello::Status;
    if (refusal.status == Status::AnotherProfiler)
        return "another profiler is attached to the program, and CUDA allows only one";
    if (refusal.status == Status::Refused)
        return fmt::format("CUPTI refused to trace this GPU (error {})", refusal.cuptiError);
    return fmt::format("CUPTI is missing or too old for this driver{}. Install a CUDA toolkit, or put its CUPTI "
                       "library beside QueueScope",
                       refusal.status == Status::NoCupti ? "" : fmt::format(" (error {})", refusal.cuptiError));
}

} // namespace

TapDecoder::TapDecoder(Run& run, SegmentPlan plan, Nanos origin)
    : run_(run), facts_(run.state.watch.emplace()), plan_(std::move(plan)), origin_(origin) {
    facts_.program = plan_.work;
    plan_.itemName = "blocks";
    plan_.timing = Timing::Cupti;
}

Nanos TapDecoder::sinceOrigin(Nanos time) const {
    requireIntact(isDeviceTime(time) && isHostTime(time - origin_), "a time is out of range");
    return time - origin_;
}

void TapDecoder::take(const Record& record, Recorder& recorder) {
    switch (record.type) {
    case RecordType::TapHello: take(record.as<TapHello>(), recorder); return;
    case RecordType::TapName: takeName(record.payload, recorder); return;
    default: break;
    }
    // A process's first calls may overtake its greeting.
    if (run_.segments.empty())
        return;
    switch (record.type) {
    case RecordType::TapEnter: entered_[record.as<TapEnter>().key] = {record.as<TapEnter>(), {}}; break;
    case RecordType::TapReturn: take(record.as<TapReturn>(), recorder); break;
    case RecordType::TapKernel: take(record.as<TapKernel>(), recorder); break;
    case RecordType::TapWait: take(record.as<TapWait>(), recorder); break;
    case RecordType::TapPulse: take(record.as<TapPulse>(), recorder); break;
    default: throw DamagedData("a record is of no known type");
    }
}

void TapDecoder::take(const TapHello& hello, Recorder& recorder) {
    facts_.launchBlocking |= hello.launchBlocking != 0;
    if (hello.status != TapHello::Status::Watching) {
        refusal_ = hello;
        facts_.gap = describe(hello);
        return;
    }
    processes_.insert(hello.process);
    if (!run_.segments.empty())
        return;
    plan_.begin = sinceOrigin(hello.time);
    recorder.take({RecordType::SegmentBegin, toText(plan_)});
    // CUPTI has already put the GPU's times on the host's clock.
    give(recorder, RecordType::ClockFix, ClockFix{hello.time, plan_.begin, 0ns});
}

void TapDecoder::takeName(std::string_view payload, Recorder& recorder) {
    requireIntact(payload.size() >= sizeof(std::uint64_t), "a kernel's name is cut short");
    const auto hash = Record{RecordType::TapName, payload.substr(0, sizeof(std::uint64_t))}.as<std::uint64_t>();
    if (kernelsByHash_.emplace(hash, run_.kernels.size()).second)
        recorder.take({RecordType::KernelName, demangled(std::string(payload.substr(sizeof hash)))});
}

void TapDecoder::submit(const Entered& entered, Nanos returnedAt, Recorder& recorder) {
    const TapEnter& call = entered.call;
    const auto process = static_cast<std::uint32_t>(call.key >> 32U);
    const auto [kernel, unnamed] = kernelsByHash_.emplace(call.nameHash, run_.kernels.size());
    if (unnamed)
        recorder.take({RecordType::KernelName, call.nameHash == TapEnter::kGraph ? "CUDA graph" : "unnamed kernel"});
    const std::uint16_t stream =
        streams_.emplace(std::pair{process, call.stream}, std::min<std::size_t>(streams_.size(), UINT16_MAX))
            .first->second;
    firstProcess_ = nextLaunch_ == 0 ? process : firstProcess_;
    running_[call.key] = lastUnawaited_[process] = nextLaunch_;
    launchers_.insert(process);
    give(recorder, SubmitRecord{nextLaunch_++,
                                call.blocks,
                                {sinceOrigin(call.time), sinceOrigin(returnedAt)},
                                kernel->second,
                                stream,
                                0,
                                0});
    if (entered.kernel)
        take(*entered.kernel, recorder);
}

void TapDecoder::take(const TapReturn& returned, Recorder& recorder) {
    const auto entered = entered_.extract(returned.key);
    noteError(returned.error, returned.time);
    // With CUDA_LAUNCH_BLOCKING, a launch that times out returns the error itself.
    if (entered &&
        (returned.error == 0 || (facts_.launchBlocking && failure_ && failure_->time == returned.time - origin_)))
        submit(entered.mapped(), returned.time, recorder);
}

void TapDecoder::take(const TapKernel& kernel, Recorder& recorder) {
    devices_.insert(kernel.device);
    const bool ended = kernel.end != 0ns;
    if (const auto launch = running_.find(kernel.key); launch != running_.end()) {
        give(recorder, ProgressRecord{launch->second, kernel.start, kernel.end,
                                      ended ? LaunchStatus::Done : LaunchStatus::Unfinished});
        if (ended)
            running_.erase(launch);
    } else if (const auto entered = entered_.find(kernel.key); entered != entered_.end()) {
        entered->second.kernel = kernel;
    } else if (ended) {
        ++unexplainedKernels_;
    }
}

void TapDecoder::take(const TapWait& wait, Recorder& recorder) {
    const Span span{sinceOrigin(wait.span.begin), sinceOrigin(wait.span.end)};
    requireIntact(isHostSpan(span) && wait.cpu < kTimeHorizon, "a wait is out of range");
    facts_.waits.add(span);
    if (wait.cpu >= 0ns)
        facts_.waitCpu = std::min(facts_.waitCpu.value_or(0ns) + wait.cpu, kTimeHorizon);
    noteError(wait.error, wait.span.end);
    if (const auto launch = lastUnawaited_.extract(wait.process))
        give(recorder, WaitRecord{launch.mapped(), span, 0});
}

void TapDecoder::take(const TapPulse& pulse, Recorder& recorder) {
    dropped_ += pulse.dropped;
    give(recorder, TickRecord{sinceOrigin(pulse.time)});
    if (nextLaunch_ > 0 ? pulse.process != firstProcess_ : processes_.size() > 1)
        return;
    if (lastPulse_ && lastPulse_->process == pulse.process && pulse.time - lastPulse_->time < 20ms)
        return;
    if (lastPulse_ && lastPulse_->process == pulse.process && lastPulse_->processCpu >= 0ns &&
        pulse.processCpu >= lastPulse_->processCpu) {
        const Span window{sinceOrigin(lastPulse_->time), sinceOrigin(pulse.time)};
        give(recorder, RecordType::Counter,
             Counter{window, 100 * ratio(pulse.processCpu - lastPulse_->processCpu, window.length()),
                     CounterKind::CpuPercent});
    }
    lastPulse_ = pulse;
}

void TapDecoder::noteError(std::uint64_t error, Nanos time) {
    const bool fatal = error == 700 || error == 702 || error == 710 || (error >= 714 && error <= 719) || error == 999;
    if (fatal && !failure_)
        failure_ = Failure{Failure::Kind::Driver,
                           fmt::format("The driver reported error {} to {}.", error, facts_.program),
                           static_cast<int>(error),
                           sinceOrigin(time),
                           {}};
}

std::string TapDecoder::describeGap() const {
    if (refusal_)
        return describe(*refusal_);
    if (processes_.empty())
        return facts_.program + " made no CUDA calls";
    if (dropped_ > 0)
        return fmt::format("CUPTI lost {} records", formatCount(dropped_));
    if (unexplainedKernels_ > 0)
        return fmt::format("{} kernels were started in a way that is not covered, such as from the GPU itself",
                           formatCount(unexplainedKernels_));
    if (nextLaunch_ == 0)
        return facts_.program + " started CUDA, but launched no kernel";
    if (running_.size() == nextLaunch_ && facts_.waits.count > 0 && !failure_)
        return "no kernel's time was delivered, as happens when another profiler is attached later on";
    return running_.empty() ? "" : fmt::format("{} launches were not seen to finish", formatCount(running_.size()));
}

void TapDecoder::finish(Nanos time, Recorder& recorder) {
    for (const auto& [key, entered] : std::exchange(entered_, {}))
        submit(entered, std::max(time, entered.call.time), recorder);
    facts_.gap = describeGap();
    if (kernelsByHash_.contains(TapEnter::kGraph))
        facts_.notes.emplace_back(
            "Each graph launch counts as one kernel, named \"CUDA graph\"; the kernels inside are not listed.");
    if (devices_.size() > 1)
        facts_.notes.push_back(fmt::format(
            "{} GPUs were used. Their work is added up, which overstates queue depth and exposure.", devices_.size()));
    if (launchers_.size() > 1)
        facts_.notes.push_back(
            fmt::format("{} processes launched kernels. Their work is added up; the CPU figure is the first one's.",
                        launchers_.size()));
    facts_.notes.emplace_back("CPU figures cover the whole process and include the tap. Not covered: copies, memsets, "
                              "and processes that start CUDA after the program has exited.");
    if (!run_.segments.empty())
        recorder.take(
            {RecordType::SegmentEnd,
             toText(SegmentClose{SegmentEnding::Completed, failure_ ? failure_->time : sinceOrigin(time), {}, 0})});
}

} // namespace qs
