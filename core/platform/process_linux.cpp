#include "core/platform/process.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

namespace qs {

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

bool errorStreamIsTerminal() {
    return isatty(STDERR_FILENO) != 0;
}

void exitAtOnce(int code) {
    _exit(code);
}

} // namespace qs
