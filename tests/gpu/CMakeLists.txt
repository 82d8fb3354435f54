# An engine whose kernels trap at one size, to test a real fault.
qs_kernel_image(qs_trapping_kernels -DQS_TEST_TRAP_ITEMS=777)
add_executable(trapping-engine ../../app/engine_main.cpp)
target_link_libraries(trapping-engine PRIVATE qs_engine qs_sim qs_trapping_kernels)

foreach(name bare_kernels shapes)
    qs_fatbin(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu)
    add_custom_command(OUTPUT ${bin}/${name}.fatbin DEPENDS ${generated_dir}/${name}.fatbin
        COMMAND ${CMAKE_COMMAND} -E copy ${generated_dir}/${name}.fatbin ${bin})
endforeach()
add_library(qs_bare_cuda STATIC bare_cuda.cpp ${bin}/bare_kernels.fatbin ${bin}/shapes.fatbin)
target_link_libraries(qs_bare_cuda PUBLIC qs_gpu qs_jobs)

# Whole programs built by nvcc alone, as a user would build them.
function(qs_nvcc_program name source)
    file(GLOB headers ${PROJECT_SOURCE_DIR}/core/pacer/include/queuescope/* ${PROJECT_SOURCE_DIR}/tests/programs/*.hpp)
    add_custom_command(OUTPUT ${bin}/${name} DEPENDS ${source} ${headers} VERBATIM
        COMMAND ${QUEUESCOPE_NVCC} -O2 -std=c++17 -arch=compute_75 -Werror=all-warnings -I${PROJECT_SOURCE_DIR}/core/pacer/include
            -L${QUEUESCOPE_CUDA_INCLUDE}/../lib ${ARGN} ${source} -o ${bin}/${name})
    add_custom_target(nvcc-${name} ALL DEPENDS ${bin}/${name})
endfunction()
qs_nvcc_program(watched-program ${CMAKE_CURRENT_SOURCE_DIR}/watched_program.cu)
qs_nvcc_program(faults ${PROJECT_SOURCE_DIR}/tests/programs/faults.cu -g -I${PROJECT_SOURCE_DIR})
qs_nvcc_program(steered ${PROJECT_SOURCE_DIR}/tests/programs/steered.cu -g -I${PROJECT_SOURCE_DIR})
qs_nvcc_program(burns-cpu ${PROJECT_SOURCE_DIR}/tests/programs/burns_cpu.cu -I${PROJECT_SOURCE_DIR})
qs_nvcc_program(loads ${PROJECT_SOURCE_DIR}/tests/programs/loads.cu -I${PROJECT_SOURCE_DIR})
foreach(name host kernel)
    qs_nvcc_program(${name}-promises ${PROJECT_SOURCE_DIR}/tests/programs/${name}_promises.cu -I${PROJECT_SOURCE_DIR})
endforeach()
qs_nvcc_program(pacer-after-windows.o ${after_windows} -c -x cu)
qs_nvcc_program(paced-shapes ${CMAKE_CURRENT_SOURCE_DIR}/paced_shapes.cu)
qs_nvcc_program(paced-fractal ${PROJECT_SOURCE_DIR}/resources/examples/paced_fractal.cu)

add_library(bare-cupti MODULE bare_cupti.cpp)
target_include_directories(bare-cupti SYSTEM PRIVATE ${QUEUESCOPE_CUPTI_INCLUDE})
target_link_libraries(bare-cupti PRIVATE qs_base qs_cuda_headers)
set_target_properties(bare-cupti PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${bin}/${QUEUESCOPE_TAP_DIR})

add_executable(capture-tap capture_tap.cpp)
target_link_libraries(capture-tap PRIVATE qs_test_support)

set(test_properties RUN_SERIAL TRUE)
file(GLOB gpu_tests CONFIGURE_DEPENDS *_test.cpp)
qs_test(gpu-tests ${gpu_tests})
target_link_libraries(gpu-tests PRIVATE qs_test_main qs_bare_cuda)
add_dependencies(gpu-tests queuescope trapping-engine examples)
