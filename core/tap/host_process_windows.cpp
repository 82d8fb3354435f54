#include "core/tap/host_process.hpp"

#include "core/base/platform/modules_windows.hpp"

#include <atomic>
#include <memory>

namespace qs::tap {
namespace {

using Exit = void(WINAPI*)(UINT);

struct ExitHandler {
    void (*run)();
    const ExitHandler* earlier;
};

std::atomic<const ExitHandler*> beforeExit = nullptr;
Exit realExit = nullptr;

void WINAPI exitAfterHandler(UINT code) {
    for (const ExitHandler* handler = beforeExit.exchange(nullptr); handler != nullptr; handler = handler->earlier)
        handler->run();
    realExit(code);
}

HMODULE moduleHolding(const void* address, DWORD flag) {
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flag, static_cast<LPCWSTR>(address), &module);
    return module;
}

const IMAGE_NT_HEADERS* headersOf(HMODULE module) {
    const auto* base = reinterpret_cast<const std::byte*>(module);
    return reinterpret_cast<const IMAGE_NT_HEADERS*>(base + reinterpret_cast<const IMAGE_DOS_HEADER*>(base)->e_lfanew);
}

/// Each is held meanwhile, in case another thread is unloading it.
void forEachModule(const auto& use) {
    for (HMODULE listed : moduleHandles())
        if (const std::unique_ptr<HINSTANCE__, decltype(&FreeLibrary)> held(moduleHolding(listed, 0), FreeLibrary);
            held)
            use(held.get());
}

/// The table through which a module calls what it imports.
std::span<void*> importsOf(HMODULE module) {
    auto* base = reinterpret_cast<std::byte*>(module);
    const IMAGE_DATA_DIRECTORY& table = headersOf(module)->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
    return {reinterpret_cast<void**>(base + table.VirtualAddress), table.Size / sizeof(void*)};
}

void redirect(void*& import) {
    // The table may share its page with code that is running.
    DWORD before = 0;
    if (VirtualProtect(static_cast<void*>(&import), sizeof import, PAGE_EXECUTE_READWRITE, &before) == FALSE)
        return;
    import = reinterpret_cast<void*>(&exitAfterHandler);
    VirtualProtect(static_cast<void*>(&import), sizeof import, before, &before);
}

} // namespace

std::size_t captureReturnAddresses(std::span<void*> addresses) {
    return RtlCaptureStackBackTrace(0, static_cast<DWORD>(addresses.size()), addresses.data(), nullptr);
}

std::optional<CodePlace> placeOf(void* address) {
    HMODULE module = moduleHolding(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
    if (module == nullptr)
        return std::nullopt;
    return CodePlace{utf8Of(pathOf(module).native()),
                     reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(module)};
}

std::vector<DataSection> dataSections() {
    std::vector<DataSection> sections;
    forEachModule([&](HMODULE module) {
        const IMAGE_NT_HEADERS* headers = headersOf(module);
        for (const IMAGE_SECTION_HEADER& section :
             std::span(IMAGE_FIRST_SECTION(headers), headers->FileHeader.NumberOfSections)) {
            // nvcc's own section, whose name is cut to eight letters, is read-only.
            const std::string_view name(reinterpret_cast<const char*>(section.Name), sizeof section.Name);
            if ((section.Characteristics & IMAGE_SCN_MEM_WRITE) != 0 || name == ".nvFatBi")
                sections.push_back({utf8Of(pathOf(module).native()),
                                    reinterpret_cast<const std::byte*>(module) + section.VirtualAddress,
                                    std::min(section.SizeOfRawData, section.Misc.VirtualSize)});
        }
    });
    return sections;
}

std::string readOwnMemory(const void* address, std::size_t bytes) {
    std::string copy(bytes, '\0');
    return ReadProcessMemory(GetCurrentProcess(), address, copy.data(), bytes, nullptr) != FALSE ? copy : "";
}

// A DLL's own exit handlers run after the other threads have been killed, perhaps with CUPTI's locks held. Every
// orderly exit goes through RtlExitUserProcess before that, so the calls to it are redirected.
void runBeforeExit(void (*handler)()) {
    auto* rtlExit = reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlExitUserProcess"));
    auto* exit = reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "ExitProcess"));
    if (rtlExit == nullptr || exit == nullptr)
        return;
    realExit = reinterpret_cast<Exit>(rtlExit);
    auto* added = new ExitHandler{handler, beforeExit};
    while (!beforeExit.compare_exchange_weak(added->earlier, added)) {
    }
    forEachModule([&](HMODULE module) {
        for (void*& import : importsOf(module))
            if (import == rtlExit || import == exit)
                redirect(import);
    });
}

void runInForkedChild(void (* /*handler*/)()) {}

void stayLoaded() {
    moduleHolding(reinterpret_cast<const void*>(&stayLoaded), GET_MODULE_HANDLE_EX_FLAG_PIN);
}

std::string utf8Of(std::wstring_view text) {
    std::string bytes(3 * text.size(), '\0');
    bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), bytes.data(),
                                     static_cast<int>(bytes.size()), nullptr, nullptr));
    return bytes;
}

// The C runtime's copy of the environment is its own, and misses what the program has set since this DLL was loaded.
std::filesystem::path pathInEnvironment(const char* name) {
    constexpr DWORD kLongest = 32768;
    std::wstring value(kLongest, L'\0');
    value.resize(GetEnvironmentVariableW(std::filesystem::path(name).c_str(), value.data(), kLongest));
    return value;
}

bool holdsLoaderLock() {
    // Where 64-bit Windows has always kept it.
    constexpr std::size_t kLoaderLockInProcessBlock = 0x110;
    const FARPROC currentProcessBlock = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlGetCurrentPeb");
    if (currentProcessBlock == nullptr)
        return false;
    const auto* process = reinterpret_cast<const std::byte*>(currentProcessBlock());
    const auto* lock = *reinterpret_cast<const CRITICAL_SECTION* const*>(process + kLoaderLockInProcessBlock);
    return lock != nullptr && reinterpret_cast<std::uintptr_t>(lock->OwningThread) == GetCurrentThreadId();
}

} // namespace qs::tap
