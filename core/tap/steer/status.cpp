#include "core/tap/steer/status.hpp"

#include "core/base/json_fields.hpp"
#include "core/base/platform/clock.hpp"
#include "core/base/platform/process.hpp"
#include "core/model/kernel/symbol_names.hpp"
#include "core/model/obstacle_words.hpp"
#include "core/tap/host_process.hpp"
#include "core/tap/steer/orders.hpp"

#include <atomic>
#include <cstdio>
#include <fstream>
#include <map>
#include <mutex>

namespace qs::tap {
namespace {

/// The values are those of the public header.
enum class SteeringState : std::uint8_t { NotLoaded, Inactive, ActiveWithDefaults, Active };

constexpr auto enumNames(SteeringState) {
    return std::to_array<std::string_view>({"not-loaded", "inactive", "active-with-defaults", "active"});
}

struct SteeringStatus {
    std::string whyInactive;
    std::string whyDefaults;
    std::map<std::string, std::uint64_t> splitLaunches; ///< By symbol, as the next is.
    std::map<std::string, SplitObstacle> leftWhole;

    [[nodiscard]] SteeringState state() const {
        if (!whyInactive.empty())
            return SteeringState::Inactive;
        return whyDefaults.empty() ? SteeringState::Active : SteeringState::ActiveWithDefaults;
    }
};

struct SharedStatus {
    std::mutex mutex;
    SteeringStatus status;
    std::atomic<bool> hasNews = true;
    std::atomic<bool> isWriting = false;
    std::filesystem::path file;
};

SharedStatus& sharedStatus() {
    static auto* only = new SharedStatus;
    return *only;
}

/// A status that lacks a line is better than a launch that fails.
void changeStatus(const auto& change) try {
    const std::scoped_lock lock(sharedStatus().mutex);
    change(sharedStatus().status);
    sharedStatus().hasNews = true;
} catch (const std::bad_alloc&) {
    return;
}

SteeringStatus statusNow() {
    std::unique_lock lock(sharedStatus().mutex);
    SteeringStatus status = sharedStatus().status;
    lock.unlock();
    if (openedTap == nullptr || !theTap().orders || theTap().tracedProcess != theTap().process)
        status.whyInactive = "This process is only watched, or has not started CUDA.";
    return status;
}

Json settingsJson() {
    const Controls controls = controlsNow();
    const auto millis = [](Nanos time) { return time != Steering::kOff ? Json(toMillis(time)) : Json(); };
    return {{"chunk_ms", millis(controls.chunk)},
            {"sync", nameOf(controls.sync)},
            {"queued_ms", millis(controls.queued)},
            {"share_pct", controls.sharePercent},
            {"limit_ms", toMillis(theTap().orders->limit)}};
}

std::string textOf(const SteeringStatus& status) {
    const bool isActive = status.state() != SteeringState::Inactive;
    const std::string& problem = isActive ? status.whyDefaults : status.whyInactive;
    Json json{{"state", nameOf(status.state())}, {"problem", problem.empty() ? Json() : Json(problem)},
              {"process", processId()},          {"settings", isActive ? settingsJson() : Json()},
              {"split", Json::array()},          {"left_whole", Json::array()}};
    for (const auto& [kernel, launches] : status.splitLaunches)
        json["split"].push_back({{"kernel", demangled(kernel)}, {"launches", launches}});
    for (const auto& [kernel, obstacle] : status.leftWhole) {
        const ObstacleWords words = wordsFor(obstacle, std::nullopt);
        json["left_whole"].push_back({{"kernel", demangled(kernel)},
                                      {"id", nameOf(obstacle.kind)},
                                      {"reason", words.reason},
                                      {"remedy", words.remedy}});
    }
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// By renaming, so that a reader never finds half a file.
void writeNews() try {
    SharedStatus& shared = sharedStatus();
    if (theTap().process != theTap().tracedProcess || shared.isWriting.exchange(true))
        return;
    const auto release = [](std::atomic<bool>* flag) { *flag = false; };
    const std::unique_ptr<std::atomic<bool>, decltype(release)> atEnd(&shared.isWriting, release);
    if (!shared.hasNews.exchange(false))
        return;
    const std::filesystem::path draft = std::filesystem::path(shared.file) += "." + std::to_string(processId());
    std::error_code error;
    const bool isWritten = (std::ofstream(draft, std::ios::binary) << textOf(statusNow()) << std::flush).good();
    if (isWritten)
        std::filesystem::rename(draft, shared.file, error);
    // On Windows, a reader that has the file open keeps it from being replaced.
    if (std::filesystem::remove(draft, error))
        shared.hasNews = true;
} catch (const std::exception&) {
    sharedStatus().hasNews = true;
}

void writeLastNews() {
    constexpr int kTries = 20;
    for (int tried = 0; tried < kTries && (sharedStatus().hasNews || sharedStatus().isWriting); ++tried) {
        writeNews();
        preciseSleep(1ms);
    }
}

} // namespace

void noteInactive(const std::string& why) {
    changeStatus([&](SteeringStatus& status) { status.whyInactive = why; });
    if (openedTap == nullptr || !isRecorded())
        std::fprintf(stderr, "QueueScope cannot steer this program. %s\n", why.c_str());
}

void noteDefaultsApply(const std::string& why) {
    changeStatus([&](SteeringStatus& status) { status.whyDefaults = why; });
    std::fprintf(stderr, "QueueScope steers with its defaults. %s\n", why.c_str());
}

void noteLaunchSplit(const std::string& kernel) {
    changeStatus([&](SteeringStatus& status) {
        ++status.splitLaunches[kernel];
        if (const auto left = status.leftWhole.find(kernel);
            left != status.leftWhole.end() && left->second.kind == Obstacle::NvidiasLibrary)
            status.leftWhole.erase(left);
    });
}

void noteLeftWhole(const std::string& kernel, const SplitObstacle& obstacle) {
    changeStatus([&](SteeringStatus& status) { status.leftWhole[kernel] = obstacle; });
}

void startStatusFile() {
    const std::filesystem::path file = pathInEnvironment("QUEUESCOPE_STATUS_FILE");
    // A device, a pipe or a link to one must not be replaced.
    std::error_code ignored;
    const std::filesystem::file_status present = std::filesystem::symlink_status(file, ignored);
    if (file.empty() || (std::filesystem::exists(present) && !std::filesystem::is_regular_file(present)))
        return;
    sharedStatus().file = std::filesystem::absolute(file);
    writeNews();
    runBeforeExit(writeLastNews);
    startThreadWithoutSignals([] {
        for (;; preciseSleep(250ms))
            writeNews();
    });
}

int writeStatus(char* json, std::size_t* size) try {
    const SteeringStatus status = statusNow();
    if (size != nullptr)
        *size = 1 + static_cast<std::size_t>(std::snprintf(json, *size, "%s", textOf(status).c_str()));
    return static_cast<int>(status.state());
} catch (const std::exception&) {
    if (size != nullptr)
        *size = 1 + static_cast<std::size_t>(std::snprintf(json, *size, "{}"));
    return static_cast<int>(SteeringState::Inactive);
}

} // namespace qs::tap
