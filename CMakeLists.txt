cmake_minimum_required(VERSION 3.25)
project(QueueScope VERSION 0.1.0 DESCRIPTION "Shows how CUDA launches queue, wait and approach the GPU watchdog" LANGUAGES CXX)

if(WIN32)
    enable_language(RC)
endif()

option(QUEUESCOPE_WINDOW "Build the window" ON)
option(QUEUESCOPE_TESTS "Build the tests and benchmarks" ON)
option(QUEUESCOPE_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# Most of a file's time goes into headers and their templates, so files are compiled in batches. A batch of this size
# still rebuilds in seconds; the presets that are seldom rebuilt take larger ones. Names in unnamed namespaces must
# therefore differ within a target.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 9 CACHE STRING "How many sources are compiled together")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Where the tap lies, seen from the programs.
set(QUEUESCOPE_TAP_DIR ../lib/queuescope)
if(WIN32)
    set(QUEUESCOPE_TAP_DIR .)
endif()

include(GNUInstallDirs)
include(cmake/compiler_options.cmake)
include(cmake/dependencies.cmake)
include(cmake/generated_sources.cmake)
include(cmake/layers.cmake)

add_subdirectory(core)
if(QUEUESCOPE_WINDOW)
    add_subdirectory(ui)
endif()
add_subdirectory(app)
add_subdirectory(resources/examples)
add_subdirectory(installer)
if(QUEUESCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
