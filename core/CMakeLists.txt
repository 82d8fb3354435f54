add_subdirectory(pacer)
add_library(qs_pacer INTERFACE)
target_link_libraries(qs_pacer INTERFACE QueueScope::pacer)
qs_limit_includes(qs_pacer ${CMAKE_CURRENT_SOURCE_DIR}/pacer pacer)

# A layer may include what its line names, and what those may. docs/architecture.md says what each holds.
qs_layer(base LIBRARIES qs_options fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS}
    $<$<BOOL:${WIN32}>:wevtapi>)
qs_layer(ptx USES base LIBRARIES qs_zstd qs_lz4)
qs_layer(model USES ptx)
qs_layer(wire USES model)
qs_layer(scheduler USES model)
qs_layer(gpu USES model LIBRARIES qs_cuda_headers)
qs_layer(analysis USES model)
qs_layer(sim USES gpu)
qs_layer(engine USES gpu wire pacer)
qs_layer(tap MODULE USES gpu wire scheduler)
qs_layer(store USES analysis LIBRARIES Qt6::Core SQLite::SQLite3 qs_xxhash)
qs_layer(capture USES store wire LIBRARIES qs_debug_info qs_rapidjson ZLIB::ZLIB)
qs_layer(report USES store)
qs_layer(jobs USES capture LIBRARIES qs_minizip $<$<BOOL:${WIN32}>:ole32> $<$<BOOL:${WIN32}>:uuid>)

# These specialise templates that the other sources of a batch would already have used.
set_source_files_properties(model/forms/report_form.cpp model/forms/text_form.cpp store/format/stored_values.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

qs_resources(qs_base profiles/server.json profiles/desktop.json profiles/laptop.json profiles/modern.json default-plan.json
    self-test.ptx tap/find_ptx.py report/page.html report/explanation.html)
qs_kernel_image(qs_kernels)
qs_device_runtime(qs_ptx)

# The tap is loaded into other people's programs, so it brings its own C++ runtime and shows them only its entry point.
find_path(QUEUESCOPE_CUPTI_INCLUDE cupti_activity.h HINTS ${QUEUESCOPE_CUDA_INCLUDE} ${nvcc_dir}/../extras/CUPTI/include
    NO_CMAKE_FIND_ROOT_PATH REQUIRED)
target_include_directories(qs_tap SYSTEM PRIVATE ${QUEUESCOPE_CUPTI_INCLUDE})
set_target_properties(qs_tap PROPERTIES PREFIX "" OUTPUT_NAME queuescope-tap
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${QUEUESCOPE_TAP_DIR})
if(NOT WIN32)
    target_link_options(qs_tap PRIVATE -static-libstdc++ -static-libgcc -Wl,--as-needed -Wl,-z,nodelete
        -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/tap/exports.map)
endif()
set_source_files_properties(capture/watch/tapped_program.cpp PROPERTIES
    COMPILE_DEFINITIONS QS_TAP_FROM_PROGRAMS="${QUEUESCOPE_TAP_DIR}/queuescope-tap${CMAKE_SHARED_MODULE_SUFFIX}")

# What the window and the command line stand on. Neither loads the driver or the simulator.
qs_layers_reached(front_layers jobs report)
set(front_layers ${front_layers} PARENT_SCOPE)
