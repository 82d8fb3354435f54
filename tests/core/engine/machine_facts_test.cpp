#include "core/engine/machine/machine_facts.hpp"

#include <gtest/gtest.h>

namespace qs::test {
namespace {

HostFacts pc(SystemKind kind, RegistryValue delay = {RegistryValue::State::Absent}) {
    HostFacts facts;
    facts.system.kind = kind;
    facts.system.tdr.delay = delay;
    return facts;
}

} // namespace

TEST(MachineFacts, TheRegistryLowersTheLimitButNeverRaisesOrRemovesIt) {
    for (const auto& [delay, limit] : {std::pair{RegistryValue{RegistryValue::State::Absent}, 2s},
                                       {{RegistryValue::State::Set, 0}, 1s},
                                       {{RegistryValue::State::Set, 1}, 1s},
                                       {{RegistryValue::State::Set, 60}, 2s},
                                       {{RegistryValue::State::WrongType}, 2s},
                                       {{RegistryValue::State::Unreadable}, 2s}}) {
        HostFacts host = pc(SystemKind::Windows, delay);
        host.system.tdr.level = {RegistryValue::State::Set, 0};
        EXPECT_EQ(watchdogOf(host, {}).limit, limit);
    }
}

TEST(MachineFacts, OnlyTccAndNativeLinuxEscapeTheWindowsLimit) {
    CudaFacts tcc;
    tcc.tcc = true;
    CudaFacts timed;
    timed.hasTimeout = true;
    HostFacts guest = pc(SystemKind::Linux);
    guest.gpu.virtualGpu = true;
    EXPECT_EQ(watchdogOf(pc(SystemKind::Windows), tcc).limit, std::nullopt);
    EXPECT_EQ(watchdogOf(pc(SystemKind::Linux), {}).limit, std::nullopt);
    EXPECT_EQ(watchdogOf(pc(SystemKind::Linux), timed).limit, 5s);
    EXPECT_FALSE(watchdogOf(pc(SystemKind::Linux), timed).batched);
    for (const HostFacts& host : {pc(SystemKind::Wsl2), guest}) {
        EXPECT_EQ(watchdogOf(host, tcc).limit, 2s);
        EXPECT_TRUE(watchdogOf(host, tcc).batched);
    }
}

TEST(MachineFacts, ACardThatWindowsInterruptsOnlyBetweenBatchesCountsQueuedWork) {
    CudaFacts pascal;
    pascal.preemption = true;
    HostFacts host = pc(SystemKind::Windows);
    host.system.tdr.enablePreemption = {RegistryValue::State::Absent};
    host.system.preemptionGranularity = 4;
    EXPECT_FALSE(watchdogOf(host, pascal).countsPiles());
    host.system.preemptionGranularity = 0;
    EXPECT_TRUE(watchdogOf(host, pascal).countsPiles());
}

TEST(MachineFacts, WhatIsUnknownIsNeitherZeroNorNo) {
    std::map<std::string, Fact> facts;
    for (const auto& list :
         {gpuFacts({}, pc(SystemKind::Windows), {}), systemFacts(pc(SystemKind::Windows), std::nullopt)})
        for (const Fact& fact : list)
            facts[fact.id] = fact;
    for (const char* id : {"display", "video_memory", "other_users", "battery", "power", "past_resets",
                           "hardware_scheduling", "tdr_level"}) {
        EXPECT_EQ(facts.at(id).source, FactSource::Unknown) << id;
        EXPECT_EQ(facts.at(id).value, "") << id;
    }
    EXPECT_EQ(facts.at("driver_model").source, FactSource::Assumed);
    EXPECT_TRUE(watchdogOf(pc(SystemKind::Windows), {}).battery) << "an unknown battery gets the wider margin";
}

TEST(ResetLog, TellsTimeoutsFromOtherFaults) {
    EXPECT_TRUE(isKernelLogTimeout("4,9,1,-;NVRM: Xid (PCI:0000:01:00): 8, pid=7, Channel 00000010"));
    EXPECT_FALSE(isKernelLogTimeout("4,9,1,-;NVRM: Xid (PCI:0000:01:00): 13, pid=8, Graphics Exception"));
    EXPECT_TRUE(isSystemEventTimeout("<EventID Qualifiers='0'>4101</EventID><Data>nvlddmkm</Data>"));
    EXPECT_FALSE(isSystemEventTimeout("<EventID Qualifiers='0'>4101</EventID><Data>igfx</Data>"));
    EXPECT_TRUE(isSystemEventTimeout(
        "<Provider Name='nvlddmkm'/><EventID>153</EventID><Data>Reset TDR occurred on GPUID:100</Data>"));
    EXPECT_FALSE(isSystemEventTimeout(
        "<Provider Name='nvlddmkm'/><EventID>153</EventID><Data>Error occurred on GPUID: 100</Data>"));
    EXPECT_EQ(distinctResets({1h + 1s, 10s, 1h, 11s, 12s}), (std::vector<Nanos>{10s, 1h}));
}

} // namespace qs::test
