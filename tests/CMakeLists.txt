find_package(GTest REQUIRED CONFIG)
include(GoogleTest)
set(bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_library(qs_test_support STATIC support/cost_profiles.cpp support/fault_cases.cpp support/files.cpp
    support/lane_recording.cpp support/pacer_model.cpp support/programs.cpp support/recordings.cpp support/sample_traces.cpp support/scripted_program.cpp
    support/steered_cases.cpp support/tap_capture.cpp support/virtual_bench.cpp support/virtual_pc.cpp support/virtual_run.cpp)
target_link_libraries(qs_test_support PUBLIC qs_jobs qs_report qs_engine qs_scheduler qs_sim qs_kernels GTest::gmock)
add_library(qs_test_main OBJECT support/main.cpp)
target_link_libraries(qs_test_main PUBLIC qs_test_support)

# Fixtures are copied beside the programs, so that the tests also run where there is no checkout.
file(GLOB_RECURSE fixtures CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fixtures/* programs/*.cu programs/*.hpp programs/*.py)
foreach(fixture IN LISTS fixtures)
    configure_file(${fixture} ${bin}/${fixture} COPYONLY)
endforeach()

foreach(kind cubin fatbin)
    add_custom_command(OUTPUT ${bin}/fixtures/rows.${kind} DEPENDS ${PROJECT_SOURCE_DIR}/resources/examples/rows.cu VERBATIM
        COMMAND ${QUEUESCOPE_NVCC} -${kind} -arch=sm_75 --no-compress ${PROJECT_SOURCE_DIR}/resources/examples/rows.cu
            -o ${bin}/fixtures/rows.${kind})
endforeach()

# Fatbins that are not packed, packed with LZ4 and packed with zstd, and some with machine code.
set(images ${bin}/fixtures/images)
set(rows ${PROJECT_SOURCE_DIR}/resources/examples/rows.cu)
set(to_ptx ${QUEUESCOPE_NVCC} -ptx -Wno-deprecated-gpu-targets ${rows})
set(to_fatbin ${nvcc_dir}/fatbinary -64 --image3=kind=ptx,sm=50,file=50.ptx --image3=kind=ptx,sm=90,file=90.ptx)
file(MAKE_DIRECTORY ${images})
add_custom_command(OUTPUT ${images}/size.fatbin DEPENDS ${rows} WORKING_DIRECTORY ${images} VERBATIM
    COMMAND ${to_ptx} -arch=compute_50 -o 50.ptx
    COMMAND ${to_ptx} -arch=compute_90 -o 90.ptx
    COMMAND ${QUEUESCOPE_NVCC} -fatbin ${rows} -maxrregcount=40 -gencode=arch=compute_75,code=[sm_75,compute_75,sm_86]
        -gencode=arch=compute_90a,code=sm_90a -gencode=arch=compute_90,code=compute_90 -o mixed.fatbin
    COMMAND ${QUEUESCOPE_NVCC} -fatbin ${rows} -arch=sm_90a -o 90a.fatbin
    COMMAND ${QUEUESCOPE_NVCC} -fatbin ${rows} -rdc=true -arch=sm_75 -o linkable.fatbin
    COMMAND ${to_fatbin} --compress=false --create=none.fatbin
    COMMAND ${to_fatbin} --compress-mode=speed --create=speed.fatbin
    COMMAND ${to_fatbin} --compress-mode=size --create=size.fatbin)
add_custom_target(module-fixtures DEPENDS ${bin}/fixtures/rows.cubin ${bin}/fixtures/rows.fatbin ${images}/size.fatbin)

function(qs_test target)
    add_executable(${target} ${ARGN})
    # Optimising GoogleTest's macros takes longer than running them. What the tests call is optimised.
    target_compile_options(${target} PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
    # A batch of tests has more sections than a plain object file of Windows can hold.
    target_compile_options(${target} PRIVATE $<$<BOOL:${MINGW}>:-Wa,-mbig-obj> $<$<BOOL:${MSVC}>:/bigobj>)
    qs_windows_resources(${target} "QueueScope tests")
    if(NOT CMAKE_CROSSCOMPILING)
        gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 PROPERTIES ${test_properties} SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
    endif()
endfunction()

file(GLOB_RECURSE core_tests CONFIGURE_DEPENDS core/*_test.cpp)
qs_test(core-tests ${core_tests})
target_link_libraries(core-tests PRIVATE qs_test_main)
# Qt's `emit` and `slots` are macros, and the PTX compiler uses both words.
target_compile_definitions(core-tests PRIVATE QT_NO_KEYWORDS)
add_dependencies(core-tests examples module-fixtures)

add_subdirectory(stand_in)

# The lint adds Clang to these compilers.
set(after_windows ${CMAKE_CURRENT_SOURCE_DIR}/core/pacer/hostile_macros.cpp)
add_library(pacer-after-windows OBJECT ${after_windows})
target_link_libraries(pacer-after-windows PRIVATE QueueScope::pacer qs_cuda_headers)
target_compile_options(pacer-after-windows PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
set_target_properties(pacer-after-windows PROPERTIES CXX_STANDARD 17)

if(QUEUESCOPE_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Test)
    file(GLOB gui_tests CONFIGURE_DEPENDS gui/*_test.cpp)
    add_library(qs_window_driver STATIC gui/program_window.cpp gui/window_driver.cpp)
    qs_platform_sources(qs_window_driver gui/answer_file_dialog)
    target_link_libraries(qs_window_driver PUBLIC qs_test_support qs_ui Qt6::Test)
    qs_test(gui-tests gui/main.cpp ${gui_tests})
    target_link_libraries(gui-tests PRIVATE qs_window_driver)
    add_dependencies(gui-tests queuescope examples stand-in-faults stand-in-steered)
endif()

if(WIN32)
    return()
endif()

add_test(NAME Layers.AWrongWayIncludeFailsTheBuild COMMAND ${CMAKE_COMMAND} -DLAYERS=${PROJECT_SOURCE_DIR}/cmake/layers.cmake
    -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/layers -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/core/layers_test.cmake)

find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
# These are the longest tests, so they start first.
set(test_properties COST 100)
qs_test(property-tests properties/guard_property_test.cpp properties/verdict_cases.cpp
    properties/verdict_property_test.cpp properties/verdict_truth.cpp)
qs_test(scheduler-tests properties/program_run.cpp properties/random_program.cpp properties/scheduler_property_test.cpp
    support/model_gpu.cpp)
unset(test_properties)
target_compile_options(scheduler-tests PRIVATE -O2)
target_link_libraries(scheduler-tests PRIVATE qs_scheduler GTest::gmock_main)
target_compile_options(property-tests PRIVATE -O2)
target_link_libraries(property-tests PRIVATE qs_test_main ${RAPIDCHECK_LIBRARY})

file(GLOB end_to_end_tests CONFIGURE_DEPENDS end_to_end/*_test.cpp)
qs_test(end-to-end-tests ${end_to_end_tests})
target_link_libraries(end-to-end-tests PRIVATE qs_test_main)
add_dependencies(end-to-end-tests queuescope stand-in-faults stand-in-loads stand-in-steered stand-in-program stand-in-shipping
    stand-in-slow-render examples module-fixtures)
target_compile_definitions(end-to-end-tests PRIVATE QS_CUOBJDUMP="${nvcc_dir}/cuobjdump" QS_NVCC="${QUEUESCOPE_NVCC}"
    QS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_subdirectory(gpu)
add_subdirectory(pausing)

if(QUEUESCOPE_WINDOW)
    file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.cpp)
    add_executable(queuescope-bench ${benchmarks})
    target_link_libraries(queuescope-bench PRIVATE qs_window_driver qs_bare_cuda qs_pausing_harness)
    set_source_files_properties(bench/pausing_bench.cpp PROPERTIES COMPILE_DEFINITIONS QT_NO_KEYWORDS)
    add_dependencies(queuescope-bench queuescope stand-in-steered)
endif()
