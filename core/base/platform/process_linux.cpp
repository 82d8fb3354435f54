#include "core/base/platform/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

namespace qs {

std::uint32_t processId() {
    return static_cast<std::uint32_t>(getpid());
}

void startThreadWithoutSignals(void (*body)()) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread(body).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void tieToParent() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void tieChildToThisProcess(std::int64_t /*childId*/) {}

void ignoreInterrupts() {
    setpgid(0, 0);
}

void unsetEnvironmentVariable(const char* name) {
    unsetenv(name);
}

void useUtf8Console() {}

void reserveStandardStreams() {
    // For reading only, so that writing to it still fails.
    int descriptor = 0;
    do
        descriptor = open("/dev/null", O_RDONLY);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

void surviveBrokenPipes() {
    std::signal(SIGPIPE, [](int) {});
}

bool errorStreamIsTerminal() {
    return isatty(STDERR_FILENO) != 0;
}

void exitAtOnce(int code) {
    _exit(code);
}

} // namespace qs
