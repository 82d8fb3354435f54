#include "core/session/session.hpp"

namespace qs {

Session::Session(RunOrder order, const QString& path, bool overwrite)
    : target_(path, overwrite), thread_([this, order = std::move(order)] { work(order); }) {}

Session::~Session() {
    stop();
}

void Session::work(const RunOrder& order) {
    try {
        problem_ = driveEngine(order, control_, target_, *run_);
        recorded_ = true;
        // Under the lock, because a chart may be reading launches from the file.
        run_->write([&](StoredRun&) { target_.close(); });
    } catch (const Error& error) {
        problem_ = problem_.value_or(error);
    } catch (const DamagedData& damage) {
        problem_ = Error(std::string("The recording could not be read back: ") + damage.what() + ". Check the disk.");
    }
    finished_ = true;
}

} // namespace qs
