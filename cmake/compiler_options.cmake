add_library(qs_options INTERFACE)
target_include_directories(qs_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(qs_options INTERFACE $<$<BOOL:${WIN32}>:NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00>)

if(MSVC)
    target_compile_options(qs_options INTERFACE /W4 /utf-8 /permissive- $<$<BOOL:${QUEUESCOPE_WARNINGS_AS_ERRORS}>:/WX>)
else()
    # The CPU reference must round as the kernels do, so multiplies and adds are never fused.
    target_compile_options(qs_options INTERFACE -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off
        -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= $<$<BOOL:${QUEUESCOPE_WARNINGS_AS_ERRORS}>:-Werror>)
    # A designated initialiser leaves out the members that keep their defaults.
    target_compile_options(qs_options INTERFACE -Wno-missing-field-initializers)
    # GCC 12 and 13 raise these falsely inside std::string and std::optional.
    target_compile_options(qs_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
    # GCC takes a source in a batch for a header, in which an unnamed namespace would be a fault.
    target_compile_options(qs_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
if(MINGW)
    target_link_options(qs_options INTERFACE -static -Wl,--gc-sections)
endif()

# Adds NAME_linux.cpp or NAME_windows.cpp for each name.
function(qs_platform_sources target)
    set(suffix _linux.cpp)
    if(WIN32)
        set(suffix _windows.cpp)
    endif()
    list(TRANSFORM ARGN APPEND ${suffix})
    target_sources(${target} PRIVATE ${ARGN})
    qs_compile_windows_sources_alone(${ARGN})
endfunction()

# Gives a Windows program its icon, its version and the manifest for UTF-8, long paths and high DPI.
function(qs_windows_resources target description)
    if(WIN32)
        configure_file(${PROJECT_SOURCE_DIR}/installer/windows/program.rc.in ${target}.rc @ONLY)
        target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}.rc)
        target_link_options(${target} PRIVATE $<$<BOOL:${MSVC}>:/MANIFEST:NO>)
    endif()
endfunction()
