#include "core/tap/code/code_calls.hpp"

#include "core/tap/code/linked_ptx.hpp"
#include "core/tap/code/python_ptx.hpp"
#include "core/tap/code/registered_fatbins.hpp"
#include "core/tap/steer/forecast.hpp"
#include "core/tap/steer/steered_process.hpp"

#include <fstream>

namespace qs::tap {
namespace {

template <class Parameters>
const Parameters& givenTo(const CUpti_CallbackData& call) {
    return *static_cast<const Parameters*>(call.functionParams);
}

/// The assembler then fuses fewer products than it would in a copy.
bool holdsBackOptimiser(unsigned count, const CUjit_option* options, void* const* values) {
    constexpr unsigned kFullLevel = 3;
    for (unsigned index = 0; index < count; ++index) {
        const auto value = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(values[index]));
        if ((options[index] == CU_JIT_OPTIMIZATION_LEVEL && value < kFullLevel) ||
            (options[index] == CU_JIT_GENERATE_DEBUG_INFO && value != 0))
            return true;
    }
    return false;
}

template <class Parameters>
bool holdsBackOptimiser(const Parameters& given) {
    if constexpr (requires { given.numJitOptions; })
        return holdsBackOptimiser(given.numJitOptions, given.jitOptions, given.jitOptionsValues);
    else if constexpr (requires { given.numOptions; })
        return holdsBackOptimiser(given.numOptions, given.options, given.optionValues);
    else
        return false;
}

std::string contentsOf(const char* path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

/// A library has no context. `address` is null if the image must not be used.
void noteImage(const void* handle, CUcontext context, const void* address) {
    if (context != nullptr)
        noteModuleSeen(handle);
    const std::string_view cubin = cubinAt(address);
    std::string found = cubin.empty() ? "" : ptxLinkedInto(cubin);
    if (found.empty() && !cubin.empty() && theTap().orders)
        found = imageFromPython(cubin);
    const std::string_view image = cubin.empty() ? imageAt(address) : found;
    if (theTap().orders) {
        if (const Lock lock = steeredProcess().lock(); context != nullptr)
            steeredProcess().context(context); // Only a known context is seen to end.
        noteLoaded(handle, context, image);
    } else if (!image.empty()) {
        noteImageForForecast(image);
    } else if (!cubin.empty() && isLoadedByPythonCompiler()) {
        notePythonCodeForForecast(cubin);
    }
}

enum class Loaded : std::uint8_t { Module, Library };
enum class From : std::uint8_t { Memory, File };

template <class Parameters, Loaded What, From Where = From::Memory>
void onLoad(const CUpti_CallbackData& call) {
    // Each begins with the same two parameters.
    const auto& load = givenTo<cuModuleLoadData_params>(call);
    const std::string file = Where == From::File ? contentsOf(static_cast<const char*>(load.image)) : "";
    const void* address = Where == From::File ? file.c_str() : load.image;
    noteImage(*load.module, What == Loaded::Module ? call.context : nullptr,
              holdsBackOptimiser(givenTo<Parameters>(call)) ? nullptr : address);
}

void onLinkCreate(const CUpti_CallbackData& call) {
    if (const auto& given = givenTo<cuLinkCreate_v2_params>(call); holdsBackOptimiser(given))
        noteLinkInput(*given.stateOut, "");
}

template <class Parameters>
void onLinkInput(const CUpti_CallbackData& call) {
    const auto& given = givenTo<Parameters>(call);
    if (given.type == CU_JIT_INPUT_LIBRARY)
        return; // It gives only what the PTX calls, and such a kernel gets no copy.
    if (given.type != CU_JIT_INPUT_PTX || holdsBackOptimiser(given))
        noteLinkInput(given.state, "");
    else if constexpr (requires { given.path; })
        noteLinkInput(given.state, contentsOf(given.path));
    else
        noteLinkInput(given.state, std::string(static_cast<const char*>(given.data), given.size).c_str());
}

void onLinkComplete(const CUpti_CallbackData& call) {
    if (const auto& given = givenTo<cuLinkComplete_params>(call); given.cubinOut != nullptr)
        noteLinkCompleted(given.state, cubinAt(*given.cubinOut));
}

struct CodeCall {
    std::string_view name;
    CodeCallHandler handler;
};

constexpr std::array kCodeCalls{
    CodeCall{"cuModuleLoad", onLoad<cuModuleLoad_params, Loaded::Module, From::File>},
    CodeCall{"cuModuleLoadData", onLoad<cuModuleLoadData_params, Loaded::Module>},
    CodeCall{"cuModuleLoadDataEx", onLoad<cuModuleLoadDataEx_params, Loaded::Module>},
    CodeCall{"cuModuleLoadFatBinary", onLoad<cuModuleLoadFatBinary_params, Loaded::Module>},
    CodeCall{"cuLibraryLoadData", onLoad<cuLibraryLoadData_params, Loaded::Library>},
    CodeCall{"cuLibraryLoadFromFile", onLoad<cuLibraryLoadFromFile_params, Loaded::Library, From::File>},

    CodeCall{"cuLibraryGetModule",
             [](const CUpti_CallbackData& call) { noteModuleSeen(*givenTo<cuLibraryGetModule_params>(call).pMod); }},
    CodeCall{"cuModuleGetFunction",
             [](const CUpti_CallbackData& call) { noteModuleUsed(givenTo<cuModuleGetFunction_params>(call).hmod); }},
    CodeCall{"cuModuleUnload",
             [](const CUpti_CallbackData& call) { noteModuleUnloaded(givenTo<cuModuleUnload_params>(call).hmod); }},

    CodeCall{"cuLinkCreate_v2", onLinkCreate},
    CodeCall{"cuLinkAddData_v2", onLinkInput<cuLinkAddData_v2_params>},
    CodeCall{"cuLinkAddFile_v2", onLinkInput<cuLinkAddFile_v2_params>},
    CodeCall{"cuLinkComplete", onLinkComplete},
    CodeCall{"cuLinkDestroy",
             [](const CUpti_CallbackData& call) { noteLinkDestroyed(givenTo<cuLinkDestroy_params>(call).state); }}};

} // namespace

CodeCallHandler codeCallHandlerFor(std::string_view name) {
    const auto* call = std::ranges::find(kCodeCalls, name, &CodeCall::name);
    return call != kCodeCalls.end() ? call->handler : nullptr;
}

} // namespace qs::tap
