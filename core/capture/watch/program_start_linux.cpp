#include "core/capture/watch/program_start.hpp"

#include <QFile>

#include <unistd.h>

#include <csignal>
#include <memory>

namespace qs {
namespace {

/// All is allocated beforehand, since a forked child may not allocate.
class ExecCall {
public:
    ExecCall(std::vector<std::string> words, QProcessEnvironment wanted) : words_(std::move(words)) {
        // What is unchanged is passed on byte for byte.
        const QProcessEnvironment inherited = QProcessEnvironment::systemEnvironment();
        for (char** entry = environ; *entry != nullptr; ++entry) {
            const QString name = QString::fromLocal8Bit(*entry).section('=', 0, 0);
            if (wanted.contains(name) && wanted.value(name) == inherited.value(name)) {
                environment_.emplace_back(*entry);
                wanted.remove(name);
            }
        }
        for (const QString& entry : wanted.toStringList())
            environment_.push_back(entry.toLocal8Bit().toStdString());
        wordPointers_ = pointersTo(words_);
        environmentPointers_ = pointersTo(environment_);
    }

    /// It returns only if it fails.
    void make() const {
        std::signal(SIGPIPE, SIG_DFL); // Qt ignores it, and the program would inherit that.
        execvpe(wordPointers_.front(), wordPointers_.data(), environmentPointers_.data());
    }

private:
    static std::vector<char*> pointersTo(std::vector<std::string>& texts) {
        std::vector<char*> pointers(texts.size() + 1);
        std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
        return pointers;
    }

    std::vector<std::string> words_;
    std::vector<std::string> environment_;
    std::vector<char*> wordPointers_;
    std::vector<char*> environmentPointers_;
};

} // namespace

void keepTypedWords(QProcess& process, const std::vector<std::string>& words) {
    // After a failure Qt tries too, and reports it.
    process.setChildProcessModifier(
        [call = std::make_shared<ExecCall>(words, process.processEnvironment())] { call->make(); });
}

std::optional<int> handOverTo(QProcess& process, const std::vector<std::string>& words, QString& reason) {
    ExecCall(words, process.processEnvironment()).make();
    reason = qt_error_string();
    return std::nullopt;
}

bool is32BitProgram(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) && file.read(5) == "\177ELF\1";
}

} // namespace qs
