#include "core/engine/loop/launcher.hpp"

#include <numeric>

namespace qs {
namespace {

/// Whether no deadline needs launches to halt, and full queues of them end soon enough for Stop.
bool mayRunOut(const SegmentPlan& plan) {
    constexpr Nanos kLongestDrain = 50ms;
    return !plan.watchdog.limit && !plan.settings.adaptive() && !plan.settings.graph &&
           plan.predictedWorst * plan.queueLaunches * plan.settings.streams <= kLongestDrain;
}

} // namespace

Launcher::Launcher(Gpu& gpu, const Work& work, ChunkSource& chunks, Ledger& ledger, const SegmentPlan& plan,
                   std::uint64_t& nextLaunch)
    : gpu_(gpu), work_(work), chunks_(chunks), ledger_(ledger), plan_(plan), nextLaunch_(nextLaunch),
      kernel_(gpu.kernelIndex(work.traits.name)), publish_(gpu.function("qs_publish")),
      flushEvent_(makeEvent(gpu.driver, CU_EVENT_DISABLE_TIMING)),
      alwaysPublishOwn_(plan.settings.graph || plan.settings.pause > 0ns || plan.predicted >= 1ms ||
                        !work.traits.builtIn || plan.settings.variant == Variant::FirstOfSeveral),
      runsOut_(mayRunOut(plan)) {
    for (CUstream handle : gpu.streams(plan.settings.streams))
        streams_.push_back({handle, {nullptr, gpu.driver.GraphExecDestroy}});
    if (plan.settings.graph) {
        std::vector<ChunkSource::Range> nodes;
        while (nodes.size() < plan.launchesPerCall)
            graphWork_.push_back(work.shape().work(nodes.emplace_back(chunks.take()).first, plan.items));
        for (std::uint32_t stream = 0; stream < streams_.size(); ++stream)
            captureGraph(stream, nodes);
    }
    // A stream's first launch is slow. This one publishes a zero, which is what the slot holds already.
    for (std::uint32_t stream = 0; stream < streams_.size(); ++stream)
        gpu.launch(publish_, 1, 1, streams_[stream].handle, nextArgs(stream, {}, true));
    gpu.synchronize();
}

LaunchArgs Launcher::nextArgs(std::uint32_t stream, ChunkSource::Range range, bool publishOwn) {
    Stream& state = streams_[stream];
    LaunchArgs args = gpu_.baseArgs();
    ledger_.addTo(args, stream);
    args.first = range.first;
    args.count = range.items;
    args.flags = (state.odd ? OddLaunch : 0U) | (state.endUnpublished ? PublishPrevious : 0U) |
                 (publishOwn ? PublishOwn : 0U) | (runsOut_ ? RunsOut : 0U);
    state.odd = !state.odd;
    state.endUnpublished = !publishOwn;
    return args;
}

void Launcher::captureGraph(std::uint32_t stream, const std::vector<ChunkSource::Range>& nodes) {
    const Driver& driver = gpu_.driver;
    CUstream handle = streams_[stream].handle;
    driver.check(driver.StreamBeginCapture(handle, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), "building a graph");
    for (const ChunkSource::Range& node : nodes)
        work_.launch(handle, nextArgs(stream, node, &node == &nodes.back() || !work_.traits.builtIn));
    CUgraph captured = nullptr;
    driver.check(driver.StreamEndCapture(handle, &captured), "building a graph");
    const Owned<CUgraph> graph(captured, driver.GraphDestroy);
    CUgraphExec executable = nullptr;
    driver.check(driver.GraphInstantiateWithFlags(&executable, captured, 0), "building a graph");
    streams_[stream].graph.reset(executable);
    driver.check(driver.GraphUpload(executable, handle), "uploading a graph");
}

Launcher::Call Launcher::next(std::uint64_t mostLaunches) {
    if (!graphWork_.empty() && graphWork_.size() <= mostLaunches)
        return {nextStream_,
                plan_.launchesPerCall,
                std::accumulate(graphWork_.begin(), graphWork_.end(), 0.0),
                {0, plan_.items}};
    const ChunkSource::Range range = chunks_.take();
    return {nextStream_, 1, work_.shape().work(range.first, range.items), range};
}

Nanos Launcher::submit(const Call& call, Word deadline, bool awaited) {
    const Stream& stream = streams_[call.stream];
    const bool asGraph = call.launches == graphWork_.size();
    for (std::uint32_t node = 0; node < call.launches; ++node)
        ledger_.open(call.stream, {nextLaunch_ + node, call.range.items, asGraph ? graphWork_[node] : call.work},
                     deadline);

    Span span;
    if (asGraph) {
        span.begin = gpu_.host.now();
        gpu_.driver.check(gpu_.driver.GraphLaunch(stream.graph.get(), stream.handle), "launching a graph");
    } else {
        const LaunchArgs args = nextArgs(call.stream, call.range, awaited || alwaysPublishOwn_);
        span.begin = gpu_.host.now();
        work_.launch(stream.handle, args);
    }
    span.end = gpu_.host.now();

    gpu_.records.write(SubmitRecord{.launch = nextLaunch_,
                                    .items = call.range.items,
                                    .call = span,
                                    .kernel = kernel_,
                                    .graphNodes = static_cast<std::uint16_t>(asGraph ? call.launches : 0),
                                    .stream = static_cast<std::uint8_t>(call.stream),
                                    .awaited = awaited});
    nextLaunch_ += call.launches;
    ledger_.commit(call.stream);
    flush(stream.handle);
    nextStream_ = nextStream_ + 1 == streams_.size() ? 0 : nextStream_ + 1;
    return span.end;
}

void Launcher::flush(CUstream stream) const {
    const Driver& driver = gpu_.driver;
    if (plan_.settings.flush == Flush::Stream) {
        driver.ready(driver.StreamQuery(stream));
    } else if (plan_.settings.flush == Flush::Event) {
        driver.check(driver.EventRecord(flushEvent_.get(), stream), "recording an event");
        driver.ready(driver.EventQuery(flushEvent_.get()));
    } else if (plan_.settings.variant == Variant::NullEventQuery) {
        driver.EventQuery(nullptr); // Its error is expected: the question is whether it flushes all the same.
    }
}

void Launcher::publishTails() {
    for (std::uint32_t stream = 0; stream < streams_.size(); ++stream)
        if (streams_[stream].endUnpublished)
            gpu_.launch(publish_, 1, 1, streams_[stream].handle, nextArgs(stream, {}, true));
}

} // namespace qs
