#include "core/model/obstacle_words.hpp"

#include <fmt/format.h>

namespace qs {
namespace {

std::string ptxRemedy(std::optional<unsigned> card) {
    return fmt::format(
        "Add -gencode arch=compute_{0},code=compute_{0} for each architecture that you build machine code "
        "for, as -arch=native does not. Build without -rdc. If you link at run time, link one PTX file, fully "
        "optimised.",
        card ? std::to_string(*card) : "NN");
}

} // namespace

ObstacleWords wordsFor(const SplitObstacle& obstacle, std::optional<unsigned> card) {
    const std::string& what = obstacle.what;
    switch (obstacle.kind) {
    case Obstacle::NotUnderstood:
        return {"its PTX has \"" + what + "\", which is not known to be safe to split", kSplitItYourself};
    case Obstacle::WholeGrid: return {"it works with clusters or with the whole grid (" + what + ")", kSplitItYourself};
    case Obstacle::WaitsForBlocks:
        return {"it may wait for another block or for the host, in a loop that cannot pause",
                "Give each launch less input."};
    case Obstacle::MayWaitForProgram:
        return {"it polls memory, and may have been waiting for the program's next call, which steering was holding",
                "Wait for it before you queue more in its stream."};
    case Obstacle::FunctionPointer:
        return {"it may call a function through a pointer that is in no virtual table (" + what + ")",
                "Call the function directly, or make it virtual."};
    case Obstacle::TextureReference: return {"it uses the texture reference " + what, "Use a texture object."};
    case Obstacle::Rounding:
        return {"a pausable copy might round one of its products differently",
                "Build with -fmad=false, or split it in the source."};
    case Obstacle::NvidiasLibrary:
        return {"it is NVIDIA's, and those are recompiled only once they have run long", "Give each call less input."};
    case Obstacle::NoMemory:
        return {"there was no memory in which to save its threads", "Leave some of the GPU's memory free."};
    case Obstacle::IndexInFunction:
        return {"it calls " + what + ", which reads blockIdx or gridDim",
                "Pass those in as arguments, or let that function be inlined."};
    case Obstacle::OutsideCall: return {"it calls " + what + ", whose code is elsewhere", "Build both in one file."};
    case Obstacle::OwnVariable:
        return {"it declares a lasting variable inside itself", "Move that variable out of the kernel."};
    case Obstacle::ManyParameters: return {"its arguments leave no room for more", "Pass the largest by pointer."};
    case Obstacle::NoPtx:
        return {"it came with no PTX that can stand in for the code that this card runs", ptxRemedy(card)};
    case Obstacle::PtxRefused:
        return {"the driver refuses its PTX", "Build with a toolkit that is no newer than the driver."};
    case Obstacle::NoContext:
        return {
            "it was loaded during a capture, behind work that did not end, or before one of several GPUs was chosen",
            "Leave CUDA_MODULE_LOADING unset, and launch it once early on."};
    case Obstacle::Cooperative:
        return {"it is launched cooperatively, so all of its blocks run together", kSplitItYourself};
    case Obstacle::Attributes: return {"it is launched with attributes, such as a cluster's size", kSplitItYourself};
    case Obstacle::Captured: return {"it is part of a graph", "Launch it outside the graph."};
    case Obstacle::FewBlocks:
        return {"it has no more blocks than the card has multiprocessors", "Use more, smaller blocks."};
    case Obstacle::CopyUnfit:
        return {"its parts cannot be launched with the same threads, memory and arguments", kSplitItYourself};
    case Obstacle::HeldUp:
        return {"the work in front of it did not end in time, and may have been waiting for the program",
                "Launch it once early on, and open any gate in its stream before you queue more behind it."};
    case Obstacle::Unproved: break;
    }
    return {"this driver ignores what steering changes in a launch, so nothing was split", kSplitItYourself};
}

} // namespace qs
