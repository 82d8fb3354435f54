#include "core/base/platform/system_facts.hpp"

#include <fmt/core.h>

#include <windows.h>

#include <dxgi1_4.h>

#include <thread>

namespace qs {
namespace {

template <class Function>
Function* systemFunction(const wchar_t* library, const char* name) {
    const HMODULE module = LoadLibraryExW(library, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
    // NOLINTNEXTLINE(bugprone-casting-through-void): GCC warns of a direct cast between function types
    return module != nullptr ? reinterpret_cast<Function*>(reinterpret_cast<void*>(GetProcAddress(module, name)))
                             : nullptr;
}

RegistryValue readDriverValue(const wchar_t* name, const std::wstring& subkey = L"") {
    const std::wstring key = L"System\\CurrentControlSet\\Control\\GraphicsDrivers" + subkey;
    DWORD value = 0;
    DWORD size = sizeof value;
    switch (RegGetValueW(HKEY_LOCAL_MACHINE, key.c_str(), name, RRF_RT_REG_DWORD, nullptr, &value, &size)) {
    case ERROR_SUCCESS: return {RegistryValue::State::Set, value};
    case ERROR_FILE_NOT_FOUND: return {RegistryValue::State::Absent};
    case ERROR_UNSUPPORTED_TYPE:
    case ERROR_MORE_DATA: return {RegistryValue::State::WrongType};
    default: return {RegistryValue::State::Unreadable};
    }
}

LUID luidOf(std::uint64_t adapter) {
    return {static_cast<DWORD>(adapter), static_cast<LONG>(adapter >> 32U)};
}

/// The registry's HwSchMode says what was asked for; only the adapter's WDDM 2.7 capabilities say what is in force.
/// The structs mirror d3dkmthk.h, which MinGW lacks.
std::optional<bool> readHardwareScheduling(std::uint64_t adapter) {
    struct OpenAdapter {
        LUID luid;
        UINT handle;
    };
    struct QueryAdapter {
        UINT handle;
        UINT type;
        void* data;
        UINT size;
    };
    constexpr UINT kWddm27Caps = 70;
    constexpr UINT kHwSchEnabled = 2;

    auto* open = systemFunction<LONG WINAPI(OpenAdapter*)>(L"gdi32.dll", "D3DKMTOpenAdapterFromLuid");
    auto* query = systemFunction<LONG WINAPI(const QueryAdapter*)>(L"gdi32.dll", "D3DKMTQueryAdapterInfo");
    auto* close = systemFunction<LONG WINAPI(const UINT*)>(L"gdi32.dll", "D3DKMTCloseAdapter");
    OpenAdapter opened{luidOf(adapter), 0};
    if (open == nullptr || query == nullptr || close == nullptr || open(&opened) != 0)
        return std::nullopt;
    UINT capabilities = 0;
    const QueryAdapter request{opened.handle, kWddm27Caps, &capabilities, sizeof capabilities};
    const bool answered = query(&request) == 0;
    close(&opened.handle);
    return answered ? std::optional((capabilities & kHwSchEnabled) != 0) : std::nullopt;
}

std::optional<unsigned> readPreemptionGranularity(std::uint64_t adapter) {
    auto* create = systemFunction<HRESULT WINAPI(REFIID, void**)>(L"dxgi.dll", "CreateDXGIFactory1");
    IDXGIFactory4* factory = nullptr;
    if (create == nullptr || FAILED(create(__uuidof(IDXGIFactory4), reinterpret_cast<void**>(&factory))))
        return std::nullopt;
    std::optional<unsigned> granularity;
    IDXGIAdapter2* card = nullptr;
    if (SUCCEEDED(
            factory->EnumAdapterByLuid(luidOf(adapter), __uuidof(IDXGIAdapter2), reinterpret_cast<void**>(&card)))) {
        if (DXGI_ADAPTER_DESC2 description{}; SUCCEEDED(card->GetDesc2(&description)))
            granularity = description.ComputePreemptionGranularity;
        card->Release();
    }
    factory->Release();
    return granularity;
}

std::optional<Nanos> readTimerResolution() {
    auto* query = systemFunction<LONG WINAPI(ULONG*, ULONG*, ULONG*)>(L"ntdll.dll", "NtQueryTimerResolution");
    ULONG coarsest = 0;
    ULONG finest = 0;
    ULONG currentIn100ns = 0;
    if (query == nullptr || query(&coarsest, &finest, &currentIn100ns) != 0)
        return std::nullopt;
    return 100ns * currentIn100ns;
}

std::string readVersion() {
    OSVERSIONINFOW version{};
    version.dwOSVersionInfoSize = sizeof version;
    systemFunction<LONG WINAPI(OSVERSIONINFOW*)>(L"ntdll.dll", "RtlGetVersion")(&version);
    return fmt::format("Windows {}.{}, build {}", version.dwMajorVersion, version.dwMinorVersion,
                       version.dwBuildNumber);
}

void readPower(SystemFacts& facts) {
    constexpr BYTE kUnknown = 255;
    SYSTEM_POWER_STATUS status{};
    if (GetSystemPowerStatus(&status) == FALSE)
        return;
    if (status.BatteryFlag != kUnknown)
        facts.hasBattery = (status.BatteryFlag & BATTERY_FLAG_NO_BATTERY) == 0;
    if (status.ACLineStatus != kUnknown)
        facts.onMains = status.ACLineStatus == AC_LINE_ONLINE;
}

} // namespace

SystemFacts readSystemFacts(std::optional<std::uint64_t> adapter) {
    SystemFacts facts;
    facts.kind = SystemKind::Windows;
    facts.version = readVersion();
    facts.cores = std::thread::hardware_concurrency();
    facts.tdr = {readDriverValue(L"TdrLevel"),
                 readDriverValue(L"TdrDelay"),
                 readDriverValue(L"TdrDdiDelay"),
                 readDriverValue(L"TdrLimitCount"),
                 readDriverValue(L"TdrLimitTime"),
                 readDriverValue(L"TdrDebugMode"),
                 readDriverValue(L"EnablePreemption", L"\\Scheduler")};
    if (adapter) {
        facts.hardwareScheduling = readHardwareScheduling(*adapter);
        facts.preemptionGranularity = readPreemptionGranularity(*adapter);
    }
    facts.timerResolution = readTimerResolution();
    readPower(facts);
    return facts;
}

} // namespace qs
