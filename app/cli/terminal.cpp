#include "app/cli/terminal.hpp"

#include "core/base/error.hpp"
#include "core/base/platform/process.hpp"
#include "core/base/quantity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <iostream>
#include <sstream>

namespace qs::cli {
namespace {

std::atomic<bool> interruptSeen = false;
void (*inheritedOnInterrupt)(int) = SIG_DFL;
void (*inheritedOnTermination)(int) = SIG_DFL;

void onInterrupt(int number) {
    interruptSeen = true;
    std::signal(number, onInterrupt); // Windows resets the handler each time.
}

} // namespace

void printResult(std::string_view text) {
    if (!(std::cout << text << std::flush))
        throw Error("The result cannot be written to standard output.");
}

void printNote(std::string_view text) {
    // Only a compiler's messages have several lines.
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line);)
        std::cerr << printable(line) << '\n';
}

void catchInterrupts() {
    inheritedOnInterrupt = std::signal(SIGINT, onInterrupt);
    inheritedOnTermination = std::signal(SIGTERM, onInterrupt);
}

void stopCatchingInterrupts() {
    std::signal(SIGINT, inheritedOnInterrupt);
    std::signal(SIGTERM, inheritedOnTermination);
}

bool interrupted() {
    return interruptSeen;
}

ProgressBar::ProgressBar() : visible_(errorStreamIsTerminal()) {}

ProgressBar::~ProgressBar() {
    if (!shown_.empty())
        std::cerr << '\r' << std::string(shown_.size(), ' ') << '\r' << std::flush;
}

void ProgressBar::show(double share, const std::string& label) {
    constexpr int kWidth = 24;
    const double done = std::clamp(share, 0.0, 1.0);
    const std::string line =
        fmt::format("[{:<{}}] {:3.0f}% {:<44.44}", std::string(static_cast<std::size_t>(done * kWidth), '#'), kWidth,
                    100 * done, printable(label));
    if (!visible_ || line == shown_)
        return;
    shown_ = line;
    std::cerr << '\r' << line << std::flush;
}

} // namespace qs::cli
