#include "app/cli/commands.hpp"
#include "app/cli/outputs.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/json_fields.hpp"
#include "core/jobs/self_test/self_test.hpp"
#include "core/model/device/device_id.hpp"

namespace qs::cli {

ExitCode selfTestCommand(const Arguments& arguments) {
    const SelfTest test = runSelfTest(arguments.device.value_or(kDefaultDevice), interrupted);
    Json json{{"passed", test.passed()}, {"sentence", test.sentence()}, {"pc", test.pc}};
    for (const SelfTestPart& part : test.parts)
        json["parts"].push_back(
            {{"name", part.name}, {"works", part.works ? Json(*part.works) : Json()}, {"seen", part.seen}});
    report(arguments, json.dump(2) + "\n", test.sentence() + "\n\n" + test.details(), [] {});
    if (test.parts.front().works == false)
        return ExitCode::NoGpu;
    return test.passed() ? ExitCode::Done : ExitCode::RunFailed;
}

} // namespace qs::cli
