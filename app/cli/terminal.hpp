#pragma once

#include <string>
#include <string_view>

namespace qs::cli {

/// Throws Error if standard output cannot be written.
void printResult(std::string_view text);
void printNote(std::string_view text);

/// From now on Ctrl-C only sets a flag, so that what there is can be saved.
void catchInterrupts();
/// They do again what they did when this process started.
void stopCatchingInterrupts();
bool interrupted();

/// One line on standard error, shown only on a terminal.
class ProgressBar {
public:
    ProgressBar();
    ~ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    void show(double share, const std::string& label);

private:
    bool visible_;
    std::string shown_;
};

} // namespace qs::cli
