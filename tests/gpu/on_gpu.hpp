#pragma once

#include "tests/gpu/bare_cuda.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace qs::test {

/// These tests check the instrument against real hardware, so they need a GPU that nothing else is using.
struct OnGpu : testing::Test {
    void SetUp() override {
        if (const auto& reason = BareCuda::whyUnavailable())
            GTEST_SKIP() << "Needs an NVIDIA GPU with no watchdog. " << *reason;
    }

    static StoredRun measure(const std::string& settings) {
        Session session({"cuda:0", settingsFrom(settings)}, {}, false);
        const qs::Run& run = finish(session);
        EXPECT_EQ(run.state.ending->outcome, Outcome::Completed) << settings << ": " << run.state.ending->message;
        return session.run()->unlocked();
    }

    static void note(const std::string& measured) { std::cout << "    " << measured << '\n' << std::flush; }
};

} // namespace qs::test
