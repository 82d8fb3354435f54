#include "tests/support/fault_cases.hpp"

#include "tests/support/files.hpp"

#include <gmock/gmock.h>

namespace qs::test {

std::vector<FaultCase> faultCases() {
    return {
        {"upload-wait", "hidden-wait", "cudaMemcpy (cuMemcpyHtoD) first waits"},
        {"download-wait", "hidden-wait", "cudaMemcpy (cuMemcpyDtoH) first waits"},
        {"async-wait", "hidden-wait", "cudaMemcpyAsync (cuMemcpyDtoHAsync) first waits"},
        {"free-wait", "hidden-wait", "cudaFree (cuMemFree) first waits"},
        {"query-spin", "polling", "cudaEventQuery"},
        {"round-robin", "polling", "cudaStreamQuery"},
        {"plain-event", "spinning-wait", "The thread uses"},
        {"one-thread", "spinning-wait", "One of 6 threads"},
        {"flood", "queue-full", "launch calls then blocked"},
        {"copy-bound", "copy-bound", "60 host-to-device copies with pinned memory"},
        {"pageable-copies", "copy-bound", "Pin that memory"},
        {"host-function", "gpu-starved", "behind a host function"},
        {"host-bound", "gpu-starved", "The CPU sets the pace"},
        {"take-turns", "gpu-starved", "take turns"},
        {"wrong-stream", "batch-exposure", "would be queued", "at-risk", "--slower 20"},
        {"side-stream", "batch-exposure", "would be queued", "at-risk", "--slower 20"},
        {"eight-streams", "batch-exposure", "would be queued", "at-risk", "--slower 20"},
        {"graph-culprit", "near-timeout", "Kernel step<2>, on 1 block, ran 700 ms", "at-risk"},
        {"one-stall", "stalled-launch", "ran for 600 ms", "at-risk"},
        {"growing", "cost-growing", "busy"},
    };
}

std::ostream& operator<<(std::ostream& out, const FaultCase& fault) {
    return out << fault.name;
}

Finished watchFault(const std::string& program, const FaultCase& fault, bool healthy) {
    return cli("watch --json --limit 2s " + fault.options + " -- " + besideTests(program.c_str()).toStdString() + " " +
               fault.name + (healthy ? " healthy" : ""));
}

int lineOfFault(const QString& file, const std::string& name) {
    const std::string source = readFile(besideTests("programs/" + file));
    return 1 + static_cast<int>(std::ranges::count(source.substr(0, source.find("fault: " + name + "\n")), '\n'));
}

QJsonValue findingIn(const Finished& run, const std::string& id) {
    for (const QJsonValue finding : run.json()["findings"].toArray())
        if (finding["id"].toString().toStdString() == id)
            return finding;
    return {};
}

void expectRightAnswer(const Finished& run, const FaultCase& fault) {
    const QJsonValue finding = findingIn(run, fault.finding);
    ASSERT_TRUE(finding.isObject()) << run.out << run.err;
    EXPECT_THAT(finding["text"].toString().toStdString(), testing::HasSubstr(fault.says));
    EXPECT_EQ(run.text("verdict"), fault.verdict) << run.text("verdict_text");
    EXPECT_THAT(run.findings(), testing::Not(testing::Contains("held-in-driver")));
    EXPECT_EQ(finding["where"]["file"].toString().toStdString(), "faults.cu");
    // A pile on two streams can peak with a launch into either.
    if (fault.name != "side-stream") {
        EXPECT_EQ(finding["where"]["line"].toInt(), lineOfFault("faults.cu", fault.name));
    }
}

} // namespace qs::test
