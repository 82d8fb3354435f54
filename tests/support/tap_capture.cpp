#include "tests/support/tap_capture.hpp"

#include "core/wire/tap_records.hpp"
#include "tests/support/files.hpp"

namespace qs::test {
namespace {

template <class Struct, class Visit>
void edit(std::string& payload, Visit visit) {
    auto value = Record{Struct::kType, payload}.as<Struct>();
    visit(value);
    std::memcpy(payload.data(), &value, sizeof value);
}

void forEachTime(Capture& capture, const std::function<void(Nanos&)>& visit) {
    const auto timeOf = [&](auto& record) { visit(record.time); };
    const auto ifSet = [&](Nanos& time) { time != 0ns ? visit(time) : void(); };
    for (auto& [type, payload] : capture) {
        switch (type) {
        case RecordType::TapHello: edit<TapHello>(payload, timeOf); break;
        case RecordType::TapEnter: edit<TapEnter>(payload, timeOf); break;
        case RecordType::TapReturn: edit<TapReturn>(payload, timeOf); break;
        case RecordType::TapRange: edit<TapRange>(payload, timeOf); break;
        case RecordType::TapPulse:
            edit<TapPulse>(payload,
                           [&](TapPulse& pulse) { visit(pulse.time), ifSet(pulse.reported), ifSet(pulse.whole); });
            break;
        case RecordType::TapWork:
            edit<TapWork>(payload, [&](TapWork& work) { ifSet(work.start), ifSet(work.end), ifSet(work.queuedAfter); });
            break;
        default: break;
        }
    }
}

} // namespace

void appendToCapture(std::string& file, const Record& record) {
    const std::array header{static_cast<std::uint32_t>(record.type), static_cast<std::uint32_t>(record.payload.size())};
    file.append(reinterpret_cast<const char*>(header.data()), sizeof header).append(record.payload);
}

Capture readCapture(const std::string& path, Nanos end) {
    const std::string file =
        qUncompress(QByteArray::fromStdString(readFile(QString::fromStdString(path)))).toStdString();
    Capture capture;
    for (std::size_t at = 0; at < file.size();) {
        std::array<std::uint32_t, 2> header{};
        at += file.copy(reinterpret_cast<char*>(header.data()), sizeof header, at);
        auto& [type, payload] = capture.emplace_back(static_cast<RecordType>(header[0]), file.substr(at, header[1]));
        at += payload.size();
        // A capture from a real GPU may lack the members at a record's end.
        const bool sharesMembers = type == RecordType::TapEnter && payload.size() < sizeof(TapEnter);
        if (type == RecordType::TapEnter || type == RecordType::TapWork)
            payload.resize(type == RecordType::TapEnter ? sizeof(TapEnter) : sizeof(TapWork));
        if (sharesMembers)
            edit<TapEnter>(payload, [](TapEnter& enter) {
                enter.event = enter.work;
                enter.queries = enter.newStreamFlags = static_cast<std::uint32_t>(enter.blocks);
            });
    }
    Nanos last{};
    forEachTime(capture, [&](Nanos& time) { last = std::max(last, time); });
    forEachTime(capture, [&](Nanos& time) { time += end - last; });
    return capture;
}

} // namespace qs::test
