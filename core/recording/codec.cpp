#include "core/recording/codec.hpp"

#include "core/base/named_enum.hpp"
#include "core/recording/bytes.hpp"

namespace qs {
namespace {

// The common ones are in the low seven bits, so that most launches have a one-byte mask.
enum Field : std::uint32_t {
    StatusBits = 3,
    HasStart = 1U << 2U,
    HasEnd = 1U << 3U,
    Awaited = 1U << 4U,
    HasWait = 1U << 5U,
    SharesCall = 1U << 6U,
    NewStream = 1U << 7U,
    NewItems = 1U << 8U,
    NewKernel = 1U << 9U,
    NewId = 1U << 10U,
    HasGuardWait = 1U << 11U,
    AllFields = (1U << 12U) - 1,
};

std::uint32_t fieldsOf(const Launch& launch, const Launch& previous) {
    const auto bit = [](bool present, Field field) { return present ? field : 0U; };
    return static_cast<std::uint32_t>(launch.status) | bit(launch.deviceStart.has_value(), HasStart) |
           bit(launch.deviceEnd.has_value(), HasEnd) | bit(launch.awaited, Awaited) |
           bit(launch.wait.has_value(), HasWait) | bit(launch.sharesCall, SharesCall) |
           bit(launch.stream != previous.stream, NewStream) | bit(launch.items != previous.items, NewItems) |
           bit(launch.kernel != previous.kernel, NewKernel) | bit(launch.id != previous.id + 1, NewId) |
           bit(launch.guardWait.has_value(), HasGuardWait);
}

Span hostSpan(ByteReader& reader, Nanos from) {
    const Span span = reader.span(from);
    requireIntact(isHostSpan(span), "a time is out of range");
    return span;
}

Nanos deviceTime(ByteReader& reader, Nanos from) {
    const Nanos time = reader.time(from);
    requireIntact(isDeviceTime(time), "a GPU time is out of range");
    return time;
}

} // namespace

std::string encodeLaunches(std::span<const Launch> launches) {
    ByteWriter writer;
    const Launch blank;
    const Launch* previous = &blank;
    Nanos lastStamp{};
    for (const Launch& launch : launches) {
        const std::uint32_t fields = fieldsOf(launch, *previous);
        writer.number(fields);
        if ((fields & NewId) != 0)
            writer.number(launch.id);
        if ((fields & NewStream) != 0)
            writer.number(launch.stream);
        if ((fields & NewItems) != 0)
            writer.number(launch.items);
        if ((fields & NewKernel) != 0)
            writer.number(launch.kernel);
        writer.span(launch.call, previous->call.end);
        for (const auto& stamp : {launch.deviceStart, launch.deviceEnd})
            if (stamp)
                writer.time(*stamp, std::exchange(lastStamp, *stamp));
        for (const auto& wait : {launch.wait, launch.guardWait})
            if (wait)
                writer.span(*wait, launch.call.end);
        previous = &launch;
    }
    return writer.take();
}

void decodeLaunches(std::string_view bytes, std::vector<Launch>& into) {
    into.clear();
    Launch launch;
    Nanos lastStamp{};
    for (ByteReader reader(bytes); !reader.atEnd(); into.push_back(launch)) {
        const std::uint64_t fields = reader.number();
        const auto has = [&](Field field) { return (fields & field) != 0; };
        launch.status = static_cast<LaunchStatus>(fields & StatusBits);
        requireIntact(fields <= AllFields && isNamed(launch.status) && into.size() < kBlockLaunches,
                      "a launch is unreadable");
        launch.awaited = has(Awaited);
        launch.sharesCall = has(SharesCall);
        launch.id = has(NewId) ? reader.number() : launch.id + 1;
        launch.stream = has(NewStream) ? static_cast<std::uint16_t>(reader.number()) : launch.stream;
        launch.items = has(NewItems) ? reader.number() : launch.items;
        launch.kernel = has(NewKernel) ? static_cast<std::uint32_t>(reader.number()) : launch.kernel;
        launch.call = hostSpan(reader, launch.call.end);
        launch.deviceStart = has(HasStart) ? std::optional(lastStamp = deviceTime(reader, lastStamp)) : std::nullopt;
        launch.deviceEnd = has(HasEnd) ? std::optional(lastStamp = deviceTime(reader, lastStamp)) : std::nullopt;
        launch.wait = has(HasWait) ? std::optional(hostSpan(reader, launch.call.end)) : std::nullopt;
        launch.guardWait = has(HasGuardWait) ? std::optional(hostSpan(reader, launch.call.end)) : std::nullopt;
    }
}

std::string encodeFixes(std::span<const ClockFix> fixes) {
    ByteWriter writer;
    for (const ClockFix& fix : fixes)
        for (const Nanos time : {fix.device, fix.host, fix.error})
            writer.time(time, 0ns);
    return writer.take();
}

void appendFixes(std::string_view bytes, std::vector<ClockFix>& to) {
    for (ByteReader reader(bytes); !reader.atEnd();) {
        const ClockFix fix{reader.time(0ns), reader.time(0ns), reader.time(0ns)};
        requireIntact(isValid(fix) && (to.empty() || fix.device > to.back().device),
                      "a clock alignment is out of range");
        to.push_back(fix);
    }
}

std::string encodeCounters(std::span<const Counter> counters) {
    ByteWriter writer;
    for (const Counter& counter : counters) {
        writer.span(counter.window, 0ns);
        writer.real(static_cast<float>(counter.value));
        writer.number(static_cast<std::uint32_t>(counter.kind));
    }
    return writer.take();
}

std::vector<Counter> decodeCounters(std::string_view bytes) {
    std::vector<Counter> counters;
    for (ByteReader reader(bytes); !reader.atEnd();) {
        counters.push_back({reader.span(0ns), reader.real(), static_cast<CounterKind>(reader.number())});
        requireIntact(isValid(counters.back()), "a counter is out of range");
    }
    return counters;
}

std::string encodeSeries(const Series& series) {
    ByteWriter writer;
    Nanos previous{};
    for (const Bucket& bucket : series.buckets()) {
        writer.span({bucket.begin, bucket.end()}, std::exchange(previous, bucket.end()));
        for (const float value : {bucket.low, bucket.high, bucket.last})
            writer.real(value);
    }
    return writer.take();
}

Series decodeSeries(std::string_view bytes) {
    std::vector<Bucket> buckets;
    Nanos previous{};
    for (ByteReader reader(bytes); !reader.atEnd();) {
        const Span span = reader.span(previous);
        requireIntact(span.begin > -kTimeHorizon && span.begin <= span.end && span.end < 2 * kTimeHorizon &&
                          span.length() <= Series::kLongestBucket && (buckets.empty() || span.begin >= previous),
                      "a chart's summary is out of order");
        buckets.push_back({span.begin, static_cast<std::uint32_t>(span.length().count()), reader.real(), reader.real(),
                           reader.real()});
        previous = span.end;
    }
    return Series(std::move(buckets));
}

} // namespace qs
