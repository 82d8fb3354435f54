#include "core/engine/inbox.hpp"

#include <utility>

namespace qs {

void Inbox::announce() {
    if (stopWord_ != nullptr)
        storeWord(*stopWord_, hasMail_ ? 1 : 0);
}

void Inbox::configure(Settings settings) {
    const std::scoped_lock lock(mutex_);
    next_ = std::move(settings);
    hasMail_ = true;
    announce();
}

void Inbox::stop() {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    hasMail_ = true;
    announce();
}

std::optional<Settings> Inbox::take() {
    const std::scoped_lock lock(mutex_);
    if (stopped_)
        return std::nullopt;
    hasMail_ = false;
    announce();
    return std::exchange(next_, std::nullopt);
}

void Inbox::haltThrough(Word* stopWord) {
    const std::scoped_lock lock(mutex_);
    stopWord_ = stopWord;
    announce();
}

void Inbox::resume() {
    const std::scoped_lock lock(mutex_);
    announce();
}

} // namespace qs
