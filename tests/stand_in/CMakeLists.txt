# NVIDIA's libraries, stood in for where there is no GPU. None of them is ever installed.
function(qs_stand_in target kind linux_name windows_name)
    add_library(${target} ${kind} ${ARGN})
    target_include_directories(${target} SYSTEM PRIVATE ${QUEUESCOPE_CUPTI_INCLUDE})
    target_link_libraries(${target} PRIVATE qs_sim)
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${bin}/stand-in RUNTIME_OUTPUT_DIRECTORY ${bin}/stand-in
        PREFIX "" OUTPUT_NAME $<IF:$<BOOL:${WIN32}>,${windows_name},${linux_name}> SUFFIX "")
endfunction()
qs_stand_in(stand-in-driver MODULE libcuda.so.1 nvcuda.dll stand_in_driver.cpp)
qs_stand_in(stand-in-nvml MODULE libnvidia-ml.so.1 nvml.dll stand_in_nvml.cpp)
qs_stand_in(stand-in-cupti MODULE libcupti.so.12 cupti64_2025.2.1.dll stand_in_cupti.cpp)
qs_stand_in(stand-in-runtime SHARED libcudart.so.12 cudart64_12.dll kernels.cpp linker.cpp stand_in_runtime.cpp timetable.cpp
    traced_calls.cpp ../support/model_gpu.cpp)
# It exports what CUDA's headers declare, so it must be the first to include them.
set_source_files_properties(stand_in_runtime.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(WIN32)
    foreach(target stand-in-cupti stand-in-runtime)
        target_link_options(${target} PRIVATE -Wl,--export-all-symbols -Wl,--exclude-libs,ALL)
    endforeach()
endif()

add_executable(stand-in-program stand_in_program.cpp)
target_link_libraries(stand-in-program PRIVATE qs_test_support)
qs_windows_resources(stand-in-program "A stand-in for a watched program")

# The programs that the GPU tests watch and steer, on the stand-in runtime. Only Linux has nvcc's host code.
foreach(name faults steered loads)
    set(source ${PROJECT_SOURCE_DIR}/tests/programs/${name}.cu)
    set(compile DEPENDS ${source} ${PROJECT_SOURCE_DIR}/tests/programs/fault_tools.hpp VERBATIM
        COMMAND ${QUEUESCOPE_NVCC} -O2 -std=c++17 -arch=compute_75 -Werror=all-warnings -DSTAND_IN -I${PROJECT_SOURCE_DIR} ${source})
    add_custom_command(OUTPUT ${bin}/${name}.fatbin ${compile} -fatbin -o ${bin}/${name}.fatbin)
    add_custom_target(${name}-fatbin DEPENDS ${bin}/${name}.fatbin)
    if(WIN32)
        add_executable(stand-in-${name} ${source})
        add_dependencies(stand-in-${name} ${name}-fatbin)
        set_source_files_properties(${source} PROPERTIES LANGUAGE CXX SKIP_UNITY_BUILD_INCLUSION ON)
        # Wine reads no later form.
        target_compile_options(stand-in-${name} PRIVATE -gdwarf-4 -O0)
        target_link_libraries(stand-in-${name} PRIVATE qs_options qs_cuda_headers)
    else()
        add_custom_command(OUTPUT ${name}.o ${compile} -c -g -Xcompiler=-fPIC -o ${name}.o)
        add_executable(stand-in-${name} ${name}.o)
        set_target_properties(stand-in-${name} PROPERTIES LINKER_LANGUAGE CXX)
    endif()
    target_compile_definitions(stand-in-${name} PRIVATE STAND_IN)
    target_link_libraries(stand-in-${name} PRIVATE stand-in-runtime)
    add_dependencies(stand-in-${name} stand-in-driver stand-in-cupti stand-in-nvml qs_tap)
endforeach()

add_executable(stand-in-shipping WIN32 stand_in_shipping.cpp)
target_include_directories(stand-in-shipping SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/core/tap/include)
target_link_libraries(stand-in-shipping PRIVATE qs_options qs_cuda_headers stand-in-runtime ${CMAKE_DL_LIBS})
add_dependencies(stand-in-shipping steered-fatbin)

# The walkthrough's program.
if(NOT WIN32)
    set(source ${PROJECT_SOURCE_DIR}/resources/examples/slow_render.cu)
    add_custom_command(OUTPUT slow_render.o DEPENDS ${source} VERBATIM
        COMMAND ${QUEUESCOPE_NVCC} -arch=compute_75 -Werror=all-warnings -c -g -Xcompiler=-fPIC ${source} -o slow_render.o)
    add_executable(stand-in-slow-render slow_render.o)
    set_target_properties(stand-in-slow-render PROPERTIES LINKER_LANGUAGE CXX)
    target_link_libraries(stand-in-slow-render PRIVATE stand-in-runtime)
endif()
