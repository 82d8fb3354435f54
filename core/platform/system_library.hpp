#pragma once

namespace qs {

/// A library of the NVIDIA driver. It stays loaded until the process ends, because its threads may still run.
class SystemLibrary {
public:
    enum class Name { Cuda, Nvml };

    /// On Windows only the system folder is searched, so that a DLL beside a download cannot stand in.
    explicit SystemLibrary(Name name);

    explicit operator bool() const { return handle_ != nullptr; }

    /// Null where the library or the symbol is missing.
    template <class Function>
    Function find(const char* symbol) const {
        return handle_ != nullptr ? reinterpret_cast<Function>(address(symbol)) : nullptr;
    }

private:
    void* address(const char* symbol) const;

    void* handle_;
};

} // namespace qs
