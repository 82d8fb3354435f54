#include "core/capture/import/chrome_events.hpp"

#include "core/capture/import/trace_text.hpp"

#include <fmt/core.h>
#include <rapidjson/reader.h>

namespace qs {
namespace {

struct Member {
    std::string_view key;
    std::optional<double> ChromeEntry::*number = nullptr;
    std::string ChromeEntry::*text = nullptr;
    std::vector<double> ChromeEntry::*extent = nullptr;
};

constexpr std::array kOwnMembers{
    Member{"ph", nullptr, &ChromeEntry::phase},     Member{"cat", nullptr, &ChromeEntry::category},
    Member{"name", nullptr, &ChromeEntry::name},    Member{"tid", &ChromeEntry::thread, &ChromeEntry::threadName},
    Member{"pid", &ChromeEntry::process},           Member{"ts", &ChromeEntry::time},
    Member{"dur", &ChromeEntry::duration},          Member{"id", &ChromeEntry::id},
    Member{"computeMajor", &ChromeEntry::major},    Member{"computeMinor", &ChromeEntry::minor},
    Member{"numSms", &ChromeEntry::multiprocessors}};

constexpr std::array kArguments{Member{"correlation", &ChromeEntry::correlation},
                                Member{"device", &ChromeEntry::device},
                                Member{"stream", &ChromeEntry::stream},
                                Member{"graph id", &ChromeEntry::graph},
                                Member{"bytes", &ChromeEntry::bytes},
                                Member{.key = "grid", .extent = &ChromeEntry::grid},
                                Member{.key = "block", .extent = &ChromeEntry::block},
                                Member{"registers per thread", &ChromeEntry::registers},
                                Member{"shared memory", &ChromeEntry::sharedBytes},
                                Member{"wait_on_stream", &ChromeEntry::awaitedStream},
                                Member{"wait_on_cuda_event_record_corr_id", &ChromeEntry::awaitedRecord},
                                Member{"name", nullptr, &ChromeEntry::givenName}};

Member memberIn(const auto& members, std::string_view key) {
    const auto found = std::ranges::find(members, key, &Member::key);
    return found != members.end() ? *found : Member();
}

// NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method): RapidJSON's concept
class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
public:
    explicit Handler(const std::function<void(const ChromeEntry&)>& visit) : visit_(visit) {}

    bool sawEvents = false;
    double base = 0;

    bool StartObject() {
        if (++depth_ == kEntry && list_)
            clear();
        return depth_ < kDeepest;
    }
    bool EndObject(unsigned) {
        if (depth_-- == kEntry && list_)
            visit_(entry_);
        return true;
    }
    bool StartArray() {
        // A bare list of events is a Chrome trace too.
        if (depth_ == 0) {
            enterList("traceEvents");
            ++depth_;
        }
        return ++depth_ < kDeepest;
    }
    bool EndArray(unsigned) {
        --depth_;
        return true;
    }
    bool Key(const char* text, unsigned length, bool) {
        const std::string_view key(text, length);
        member_ = {};
        if (depth_ == 1) {
            enterList(key);
        } else if (depth_ == kEntry) {
            inArguments_ = key == "args";
            member_ = memberIn(kOwnMembers, key);
        } else if (depth_ == kEntry + 1 && inArguments_) {
            member_ = memberIn(kArguments, key);
        }
        return true;
    }
    bool String(const char* text, unsigned length, bool) {
        if (member_.text != nullptr)
            (entry_.*member_.text).assign(text, length);
        return true;
    }
    bool Double(double value) {
        if (depth_ == 1 && atBase_)
            base = value;
        if (member_.number != nullptr)
            entry_.*member_.number = value;
        if (member_.extent != nullptr && (entry_.*member_.extent).size() < kDimensions)
            (entry_.*member_.extent).push_back(value);
        return true;
    }
    bool Int(int value) { return Double(value); }
    bool Uint(unsigned value) { return Double(value); }
    bool Int64(std::int64_t value) { return Double(static_cast<double>(value)); }
    bool Uint64(std::uint64_t value) { return Double(static_cast<double>(value)); }

private:
    static constexpr int kEntry = 3;
    static constexpr std::size_t kDimensions = 3;
    /// The parser recurses.
    static constexpr int kDeepest = 64;

    void enterList(std::string_view key) {
        atBase_ = key == "baseTimeNanoseconds";
        sawEvents |= key == "traceEvents";
        list_ = key == "traceEvents" || key == "deviceProperties";
        entry_.list = key == "traceEvents" ? ChromeEntry::List::Events : ChromeEntry::List::Devices;
    }

    void clear() {
        const auto reset = [&](const Member& member) {
            if (member.number != nullptr)
                (entry_.*member.number).reset();
            if (member.text != nullptr)
                (entry_.*member.text).clear();
            if (member.extent != nullptr)
                (entry_.*member.extent).clear();
        };
        std::ranges::for_each(kOwnMembers, reset);
        std::ranges::for_each(kArguments, reset);
    }

    const std::function<void(const ChromeEntry&)>& visit_;
    ChromeEntry entry_;
    Member member_;
    int depth_ = 0;
    bool list_ = false;
    bool inArguments_ = false;
    bool atBase_ = false;
};
// NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

} // namespace

Nanos readChromeTrace(const QString& path, const std::function<void(const ChromeEntry&)>& visit,
                      const ReadProgress& progress) {
    TraceText text(path, progress);
    Handler handler(visit);
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<rapidjson::kParseNanAndInfFlag>(text, handler);
    requireUsable(!result.IsError() || !text.atEnd(),
                  "is cut short. Let the profiler finish writing it, or copy it again");
    requireUsable(handler.sawEvents, "is neither a QueueScope recording nor a trace from Nsight Systems or PyTorch");
    if (result.IsError())
        throw UnusableTrace(fmt::format("is not valid JSON at byte {}", result.Offset()));
    const bool isTime = handler.base > 0 && handler.base < static_cast<double>(kDeviceTimeHorizon.count());
    return Nanos(isTime ? static_cast<std::int64_t>(handler.base) : 0);
}

} // namespace qs
