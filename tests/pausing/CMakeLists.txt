# The pausable copies, set against NVIDIA's compilers and a real GPU. None of this needs Qt.
add_library(qs_pausing_harness STATIC harness.cpp kernel_generator.cpp speed.cpp toolkit.cpp)
target_link_libraries(qs_pausing_harness PUBLIC qs_gpu)
target_compile_definitions(qs_pausing_harness PRIVATE QS_TOOLKIT_BIN="${nvcc_dir}")

qs_test(pausing-tests assembly_test.cpp)
target_link_libraries(pausing-tests PRIVATE qs_pausing_harness GTest::gmock_main)

set(test_properties RUN_SERIAL TRUE)
qs_test(pausing-gpu-tests features_test.cpp generated_test.cpp)
target_link_libraries(pausing-gpu-tests PRIVATE qs_pausing_harness GTest::gmock_main)

add_executable(generate-kernels generate_kernels.cpp)
target_link_libraries(generate-kernels PRIVATE qs_pausing_harness)
add_custom_command(OUTPUT ${bin}/generated-sm50.ptx DEPENDS generate-kernels ${bin}/programs/generated_prelude.cu VERBATIM
    COMMAND generate-kernels 100 120 generated-sm50.cu
    COMMAND ${QUEUESCOPE_NVCC} -ptx -std=c++17 -w -arch=compute_50 generated-sm50.cu -o ${bin}/generated-sm50.ptx)
add_custom_target(generated-sm50 DEPENDS ${bin}/generated-sm50.ptx)
