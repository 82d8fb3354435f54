#include "core/tap/code/registered_fatbins.hpp"

#include "core/base/error.hpp"
#include "core/ptx/image/shipped_ptx.hpp"
#include "core/tap/code/nvidias_libraries.hpp"
#include "core/tap/host_process.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

namespace qs::tap {
namespace {

struct RegisteredFatbins {
    std::mutex mutex; ///< It guards the next two.
    std::set<const void*> seenModules;
    std::set<const void*> unseenModules;

    std::mutex searching;
    /// By each fatbin's address. Finding them takes unpacking, so they are kept until such a module is unloaded.
    std::map<const void*, std::set<std::string>> kernels;
};

RegisteredFatbins& registeredFatbins() {
    static auto* all = new RegisteredFatbins;
    return *all;
}

/// Empty if there is none. The address is only a guess, and another thread may be unloading what is there.
std::string fatbinAt(const void* address) {
    constexpr std::uint64_t kLargest = 1U << 30U;
    const std::string header = readOwnMemory(address, kFatbinHeaderBytes);
    return isFatbin(header) && fatbinSize(header) <= kLargest ? readOwnMemory(address, fatbinSize(header)) : "";
}

std::vector<FatbinWrapper> wrappersInMemory() {
    std::vector<FatbinWrapper> wrappers;
    for (const DataSection& section : dataSections()) {
        const std::string data = isNvidiasLibrary(section.module) ? "" : readOwnMemory(section.start, section.bytes);
        for (std::size_t at = data.find(FatbinWrapper::kMagic);
             at != std::string::npos && at + sizeof(FatbinWrapper) <= data.size();
             at = data.find(FatbinWrapper::kMagic, at + 1))
            std::memcpy(&wrappers.emplace_back(), &data[at], sizeof(FatbinWrapper));
    }
    return wrappers;
}

bool holdsKernel(const FatbinWrapper& wrapper, const std::string& kernel) try {
    const auto [names, isNew] = registeredFatbins().kernels.try_emplace(wrapper.fatbin);
    if (const std::string fatbin = isNew ? fatbinAt(wrapper.fatbin) : ""; !fatbin.empty())
        names->second = kernelsIn(fatbin);
    return names->second.contains(kernel);
} catch (const DamagedData&) {
    return false;
}

} // namespace

void noteModuleSeen(const void* module) {
    const std::scoped_lock lock(registeredFatbins().mutex);
    registeredFatbins().seenModules.insert(module);
    registeredFatbins().unseenModules.erase(module);
}

void noteModuleUsed(const void* module) {
    const std::scoped_lock lock(registeredFatbins().mutex);
    if (!registeredFatbins().seenModules.contains(module))
        registeredFatbins().unseenModules.insert(module);
}

void noteModuleUnloaded(const void* module) {
    RegisteredFatbins& all = registeredFatbins();
    const std::scoped_lock lock(all.mutex, all.searching);
    if (all.seenModules.erase(module) == 0)
        all.kernels.clear();
}

bool wasLoadedUnseen(const void* module) {
    const std::scoped_lock lock(registeredFatbins().mutex);
    return registeredFatbins().unseenModules.contains(module);
}

bool anyWasLoadedUnseen() {
    const std::scoped_lock lock(registeredFatbins().mutex);
    return !registeredFatbins().unseenModules.empty();
}

std::string registeredFatbinWith(const std::string& kernel) {
    std::vector<FatbinWrapper> wrappers = wrappersInMemory();
    const std::scoped_lock lock(registeredFatbins().searching);
    std::erase_if(wrappers, [&](const FatbinWrapper& wrapper) { return !holdsKernel(wrapper, kernel); });
    const auto isLikeFirst = [&](const FatbinWrapper& wrapper) {
        return wrapper.isOfOneFile() && wrapper.fatbin == wrappers.front().fatbin;
    };
    return !wrappers.empty() && std::ranges::all_of(wrappers, isLikeFirst) ? fatbinAt(wrappers.front().fatbin) : "";
}

} // namespace qs::tap
