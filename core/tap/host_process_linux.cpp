#include "core/tap/host_process.hpp"

#include <link.h>
#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

#include <codecvt>
#include <cstdlib>
#include <filesystem>
#include <locale>

namespace qs::tap {

// Not backtrace(), which loads a library on its first use.
std::size_t captureReturnAddresses(std::span<void*> addresses) {
    std::span<void*> room = addresses;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* data) {
            auto& left = *static_cast<std::span<void*>*>(data);
            if (left.empty())
                return _URC_END_OF_STACK;
            left.front() = reinterpret_cast<void*>(_Unwind_GetIP(frame));
            left = left.subspan(1);
            return _URC_NO_REASON;
        },
        &room);
    return addresses.size() - room.size();
}

// Not dladdr(), which takes the loader's lock and searches every symbol.
std::optional<CodePlace> placeOf(void* address) {
    struct Search {
        std::uintptr_t address;
        const char* module = nullptr;
        std::uint64_t offset = 0;
    } search{reinterpret_cast<std::uintptr_t>(address)};
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
            auto& wanted = *static_cast<Search*>(data);
            wanted.offset = wanted.address - info->dlpi_addr;
            for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum))
                if (segment.p_type == PT_LOAD && wanted.offset - segment.p_vaddr < segment.p_memsz)
                    wanted.module = info->dlpi_name;
            return wanted.module != nullptr ? 1 : 0;
        },
        &search);
    if (search.module == nullptr)
        return std::nullopt;
    std::error_code ignored;
    const std::filesystem::path path = *search.module == '\0' ? std::filesystem::read_symlink("/proc/self/exe", ignored)
                                                              : std::filesystem::absolute(search.module, ignored);
    return CodePlace{path.string(), search.offset};
}

std::vector<DataSection> dataSections() {
    std::vector<DataSection> sections;
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
            // Only a program at a fixed address can have pointers where the loader may not write.
            for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum))
                if (segment.p_type == PT_LOAD && ((segment.p_flags & PF_W) != 0 || info->dlpi_addr == 0))
                    static_cast<std::vector<DataSection>*>(data)->push_back(
                        {info->dlpi_name, reinterpret_cast<void*>(info->dlpi_addr + segment.p_vaddr),
                         segment.p_filesz});
            return 0;
        },
        &sections);
    return sections;
}

std::string readOwnMemory(const void* address, std::size_t bytes) {
    std::string copy(bytes, '\0');
    const iovec to{copy.data(), bytes};
    const iovec from{const_cast<void*>(address), bytes};
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == static_cast<ssize_t>(bytes) ? copy : "";
}

void runBeforeExit(void (*handler)()) {
    std::atexit(handler);
}

void runInForkedChild(void (*handler)()) {
    pthread_atfork(nullptr, nullptr, handler);
}

// The linker's -z nodelete does it.
void stayLoaded() {}

std::string utf8Of(std::wstring_view text) {
    return std::wstring_convert<std::codecvt_utf8<wchar_t>>("?").to_bytes(text.data(), text.data() + text.size());
}

std::filesystem::path pathInEnvironment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

bool holdsLoaderLock() {
    return false;
}

} // namespace qs::tap
