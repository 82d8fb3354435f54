#pragma once

#include "core/base/error.hpp"

#include <QObject>

#include <atomic>
#include <functional>
#include <future>
#include <list>

namespace qs::ui {

/// Runs one job at a time away from the window's thread. Starting another drops the result of the one before.
class Background : private QObject {
public:
    using Cancelled = std::function<bool()>;

    Background() = default;
    ~Background() override { cancel(); }

    void cancel() { ++generation_; }

    /// `work(cancelled)` runs on another thread. Then `done(result)` or `failed(error)` runs on this one.
    template <class Work, class Done>
    void start(const Work& work, const Done& done, const std::function<void(const Error&)>& failed) {
        jobs_.remove_if([](const std::future<void>& job) {
            return job.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        });
        const Cancelled stale = [this, started = ++generation_] { return generation_ != started; };
        const auto deliver = [this, stale](const std::function<void()>& action) {
            QMetaObject::invokeMethod(
                this, [stale, action] { stale() ? void() : action(); }, Qt::QueuedConnection);
        };
        jobs_.push_back(std::async(std::launch::async, [=] {
            try {
                deliver([done, result = std::make_shared<decltype(work(stale))>(work(stale))] {
                    done(std::move(*result));
                });
            } catch (const std::exception& error) {
                deliver([failed, copy = Error(error.what())] { failed(copy); });
            }
        }));
    }

private:
    std::atomic<std::uint64_t> generation_ = 0;
    std::list<std::future<void>> jobs_;
};

} // namespace qs::ui
