// The one place that joins the engine to a driver, real or simulated.

#include "core/base/platform/process.hpp"
#include "core/base/platform/shared_memory.hpp"
#include "core/engine/engine.hpp"
#include "core/engine/self_test_program.hpp"
#include "core/gpu/driver/real_host.hpp"
#include "core/model/device/device_id.hpp"
#include "core/model/forms/text_form.hpp"
#include "core/sim/sim_host.hpp"
#include "core/wire/commands.hpp"
#include "core/wire/self_test_program.hpp"

#include <iostream>
#include <thread>

namespace qs {
namespace {

[[noreturn]] void readCommands(Inbox& inbox) {
    for (std::string line; std::getline(std::cin, line);) {
        if (line == kStopCommand)
            inbox.stop();
        else
            inbox.configure(fromText<Settings>(line));
    }
    // Gives running kernels a poll in which to see the stop, before their memory goes away.
    inbox.stop();
    preciseSleep(5ms);
    exitAtOnce(0);
}

[[noreturn]] void runReal(const DeviceId& device, RingWriter& records) {
    Inbox inbox;
    RealHost host;
    std::thread([&] {
        const RealHost::OwnThread own(host);
        readCommands(inbox);
    }).detach();
    runEngine({device.label, device.ordinal, openInstalledDriver}, host, records, inbox);
    exitAtOnce(0);
}

[[noreturn]] void runSimulated(const DeviceId& device, RingWriter& records) {
    Inbox inbox;
    std::thread([&] { readCommands(inbox); }).detach();
    Nanos origin = monotonicNow();
    Profile profile = loadProfile(device.profile);
    if (const char* scale = std::getenv("CUDA_SCALE_LAUNCH_QUEUES"))
        profile.queueLaunches = scaledQueue(profile.queueLaunches, scale);
    SimHost host(std::move(profile), [&](Nanos simulated) {
        while (records.isHalfFull())
            preciseSleep(1ms);
        // After a stall the simulation goes on from where it was, instead of racing to catch up.
        origin = std::max(origin, monotonicNow() - simulated - 50ms);
        preciseSleep(origin + simulated - monotonicNow());
    });
    runEngine({device.label, 0, [] { return openDriver(findSimEntryPoint); }}, host, records, inbox);
    exitAtOnce(0);
}

int selfTestMain(const char* ordinal) try {
    std::cout << runSelfTestProgram(std::stoi(ordinal)) << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
}

[[noreturn]] void engineMain(int argc, char** argv) {
    try {
        if (argc != 3)
            throw Error("This program is started by queuescope and queuescope-gui, not by hand.");
        tieToParent();
        ignoreInterrupts();
        const DeviceId device = parseDeviceId(argv[1]);
        const SharedMemory memory(argv[2], ringBytes(kRingCapacity));
        RingWriter records(memory.bytes());
        if (device.simulated())
            runSimulated(device, records);
        runReal(device, records);
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        exitAtOnce(static_cast<int>(ExitCode::BadInput));
    }
}

} // namespace
} // namespace qs

int main(int argc, char** argv) {
    if (argc == 3 && argv[1] == std::string_view(qs::self_test::kCommand))
        return qs::selfTestMain(argv[2]);
    qs::engineMain(argc, argv);
}
