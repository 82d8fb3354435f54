#pragma once

// What tests/programs/steered.cu must do when it is steered, on the stand-ins and on a GPU.

#include "tests/support/programs.hpp"

namespace qs::test {

struct SteeredCase {
    std::string name;
    std::string kernel{};    ///< The one that the rest is about.
    std::string leftWhole{}; ///< The id of the reason. Empty if it is to be split.
};

void PrintTo(const SteeredCase& each, std::ostream* out);
std::vector<SteeredCase> steeredCases();

/// `queuescope steer --json OPTIONS -- PROGRAM ARGUMENTS`, of a program beside the tests.
Finished steer(const std::string& options, const char* program, const std::string& arguments);
/// Its entry in `watch.steered.kernels`.
QJsonValue steeredKernel(const Finished& run, const std::string& name);
int exitCodeOfProgram(const Finished& run);

void expectRightSteering(const char* program, const SteeredCase& each, const std::string& chunk);
/// Steering splits the long kernel of this command, or leaves it whole for that reason, and `watch` foresees which.
void expectForeseenOutcome(const std::string& command, const std::string& kernel, const std::string& leftWhole);
/// The same for each route of tests/programs/loads.cu.
void expectPtxFoundOnEachRoute(const char* program);
/// A long launch is split, though short ones of the same kernel and grid, or a long one of another, came before it.
void expectWarmUpsMisleadNoOne(const char* program);

} // namespace qs::test
