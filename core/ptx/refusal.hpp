#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace qs::ptx {

/// Thrown where no copy of a kernel is certain to do what the kernel does. what() names the word of PTX at fault.
class Refusal : public std::runtime_error {
public:
    enum class Reason : std::uint8_t {
        NotUnderstood,    ///< The text is damaged, or has something that no pass knows.
        NeedsOneLaunch,   ///< It works with clusters, or asks which launch it is in.
        OutsideCall,      ///< It calls code that is in another module, as a launch from the device does.
        FunctionPointer,  ///< A function that it may call through a pointer is in no table that would show its address.
        TextureReference, ///< The host binds those to the original's module. Texture objects are fine.
        ManyParameters,   ///< They leave no room for those of a part.
        Rounding,         ///< It has a product that the original may or may not fuse with a sum.
        WaitsUnpausably   ///< It may wait for another block where it cannot pause, so that block might never run.
    };

    Refusal(Reason reason, const std::string& what) : std::runtime_error(what), reason_(reason) {}

    [[nodiscard]] Reason reason() const { return reason_; }

private:
    Reason reason_;
};

} // namespace qs::ptx
