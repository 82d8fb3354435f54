#include "core/tap/code/python_ptx.hpp"

#include "core/base/platform/system_library.hpp"
#include "core/base/resource.hpp"
#include "core/ptx/image/fatbin.hpp"
#include "core/tap/stacks.hpp"

#include <algorithm>
#include <array>
#include <memory>

namespace qs::tap {
namespace {

struct PythonCompiler {
    const char* finder; ///< A function of find_ptx.py.
    std::string_view file;
    const char* loadingFunction;
};

constexpr std::array kPythonCompilers{PythonCompiler{"cupy", "/cupy/cuda/compiler.py", "_compile_with_cache_cuda"},
                                      PythonCompiler{"numba", "/numba/cuda/codegen.py", "get_cufunc"},
                                      PythonCompiler{"triton", "/triton/compiler/compiler.py", "_init_handles"},
                                      PythonCompiler{"pycuda", "/pycuda/compiler.py", "__init__"}};

const PythonCompiler* loadingCompiler() {
    std::array<PythonFrame, 8> frames{};
    const PythonFrames* interpreter = pythonFrames();
    for (const PythonFrame& frame :
         std::span(frames).first(interpreter != nullptr ? interpreter->capture(frames) : 0)) {
        std::string file = interpreter->textOf(frame.file);
        std::ranges::replace(file, '\\', '/');
        for (const PythonCompiler& compiler : kPythonCompilers)
            if (file.ends_with(compiler.file) && interpreter->textOf(frame.function) == compiler.loadingFunction)
                return &compiler;
    }
    return nullptr;
}

/// A function of Python's stable interface, which every version that PythonFrames knows has.
template <class Signature>
Signature* pythons(const char* name) {
    return reinterpret_cast<Signature*>(findLoadedSymbol(name));
}

struct ReleaseObject {
    void operator()(void* object) const { pythons<void(void*)>("Py_DecRef")(object); }
};
using PythonObject = std::unique_ptr<void, ReleaseObject>;

/// The finder lets through only what the program's signal handlers raise, such as KeyboardInterrupt or SystemExit.
void raiseAgainInProgram() {
    static std::array<void*, 3> raised{};
    pythons<void(void**, void**, void**)>("PyErr_Fetch")(raised.data(), &raised[1], &raised[2]);
    const auto restore = [](void* /*unused*/) {
        pythons<void(void*, void*, void*)>("PyErr_Restore")(raised[0], raised[1], raised[2]);
        return -1;
    };
    pythons<int(int (*)(void*), void*)>("Py_AddPendingCall")(restore, nullptr);
}

/// It needs the GIL. Null if Python raised an exception.
PythonObject callFinder(const PythonCompiler& compiler, std::string_view cubin) {
    constexpr int kFileInput = 257;
    const std::string script(resource("tap/find_ptx.py"));
    const PythonObject code(
        pythons<void*(const char*, const char*, int)>("Py_CompileString")(script.c_str(), "<queuescope>", kFileInput));
    const PythonObject bytes(
        pythons<void*(const char*, std::size_t)>("PyBytes_FromStringAndSize")(cubin.data(), cubin.size()));
    const PythonObject globals(pythons<void*(const char*, ...)>("Py_BuildValue")(
        "{sOss}", "__builtins__", pythons<void*()>("PyEval_GetBuiltins")(), "__name__", "queuescope"));
    if (!code || !bytes || !globals ||
        !PythonObject(pythons<void*(void*, void*, void*)>("PyEval_EvalCode")(code.get(), globals.get(), globals.get())))
        return nullptr;
    void* function = pythons<void*(void*, const char*)>("PyDict_GetItemString")(globals.get(), "find_ptx");
    return PythonObject(pythons<void*(void*, const char*, ...)>("PyObject_CallFunction")(
        function, "ssO", compiler.finder, compiler.loadingFunction, bytes.get()));
}

std::string answerOfFinder(const PythonCompiler& compiler, std::string_view cubin) {
    // This adds no way to deadlock: the library takes the GIL back as soon as its call returns, and holds no lock.
    int state = pythons<int()>("PyGILState_Ensure")();
    const auto release = [](const int* taken) { pythons<void(int)>("PyGILState_Release")(*taken); };
    const std::unique_ptr<int, decltype(release)> atEnd(&state, release);
    if (const PythonObject answer = callFinder(compiler, cubin))
        return pythons<const char*(void*)>("PyBytes_AsString")(answer.get());
    if (pythons<int(void*)>("PyErr_ExceptionMatches")(*static_cast<void**>(findLoadedSymbol("PyExc_Exception"))) != 0)
        pythons<void()>("PyErr_Clear")();
    else
        raiseAgainInProgram();
    return "";
}

} // namespace

bool isLoadedByPythonCompiler() {
    return loadingCompiler() != nullptr;
}

std::string imageFromPython(std::string_view cubin) {
    const PythonCompiler* compiler = loadingCompiler();
    const std::string answer = compiler != nullptr ? answerOfFinder(*compiler, cubin) : "";
    const std::size_t optionsEnd = answer.find('\n');
    if (optionsEnd == std::string::npos)
        return "";
    const std::string ptx = answer.substr(optionsEnd + 1);
    return optionsEnd == 0 ? ptx : fatbinOf(ptx, answer.substr(0, optionsEnd));
}

} // namespace qs::tap
