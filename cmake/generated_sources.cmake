set(generated_dir ${PROJECT_BINARY_DIR}/generated)
configure_file(core/base/version.hpp.in ${generated_dir}/core/base/version.hpp)

# Machine code for every generation that this nvcc knows, and PTX for those that are still to come.
set(wanted_architectures 50 52 60 61 70 75 80 86 89 90 100 120)
execute_process(COMMAND ${QUEUESCOPE_NVCC} --list-gpu-code OUTPUT_VARIABLE known_architectures COMMAND_ERROR_IS_FATAL ANY)
set(QUEUESCOPE_MISSING_ARCHITECTURES "")
set(nvcc_targets "")
foreach(architecture IN LISTS wanted_architectures)
    if(NOT known_architectures MATCHES "sm_${architecture}[\r\n]")
        list(APPEND QUEUESCOPE_MISSING_ARCHITECTURES sm_${architecture})
        continue()
    endif()
    if(NOT nvcc_targets)
        set(QUEUESCOPE_OLDEST_ARCHITECTURE ${architecture})
        list(APPEND nvcc_targets -gencode arch=compute_${architecture},code=compute_${architecture})
    endif()
    list(APPEND nvcc_targets -gencode arch=compute_${architecture},code=sm_${architecture})
endforeach()

# qs_fatbin(NAME SOURCE [NVCC_FLAG...]) builds ${generated_dir}/NAME.fatbin.
function(qs_fatbin name source)
    file(GLOB headers ${PROJECT_SOURCE_DIR}/core/gpu/workloads/*.hpp ${PROJECT_SOURCE_DIR}/core/model/settings/choices.hpp)
    # Uncompressed, because older drivers cannot read the newer compression.
    add_custom_command(OUTPUT ${generated_dir}/${name}.fatbin
        COMMAND ${QUEUESCOPE_NVCC} -fatbin -std=c++17 -fmad=false --no-compress -Wno-deprecated-gpu-targets
            $<$<BOOL:${QUEUESCOPE_WARNINGS_AS_ERRORS}>:-Werror=all-warnings> ${nvcc_targets} ${ARGN}
            -I${PROJECT_SOURCE_DIR} ${source} -o ${generated_dir}/${name}.fatbin
        DEPENDS ${source} ${headers} COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# qs_kernel_image(TARGET [NVCC_FLAG...]): a library that defines qs::kernelImage().
function(qs_kernel_image target)
    qs_fatbin(${target} ${PROJECT_SOURCE_DIR}/core/gpu/workloads/kernels.cu ${ARGN})
    add_custom_command(OUTPUT ${generated_dir}/${target}.cpp
        COMMAND ${CMAKE_COMMAND} -DINPUT=${generated_dir}/${target}.fatbin -DOUTPUT=${generated_dir}/${target}.cpp
            -DNAMESPACE=qs -DFUNCTION=kernelImage -P ${PROJECT_SOURCE_DIR}/cmake/embed_file.cmake
        DEPENDS ${generated_dir}/${target}.fatbin ${PROJECT_SOURCE_DIR}/cmake/embed_file.cmake VERBATIM)
    add_library(${target} STATIC ${generated_dir}/${target}.cpp)
endfunction()

# qs_device_runtime(TARGET): defines qs::ptx::deviceRuntimePtx().
function(qs_device_runtime target)
    set(folder ${PROJECT_SOURCE_DIR}/core/ptx/runtime)
    set(stem ${generated_dir}/device_runtime)
    add_custom_command(OUTPUT ${stem}.cpp
        COMMAND ${QUEUESCOPE_NVCC} -ptx -rdc=true -std=c++17 -arch=compute_${QUEUESCOPE_OLDEST_ARCHITECTURE}
            -Wno-deprecated-gpu-targets $<$<BOOL:${QUEUESCOPE_WARNINGS_AS_ERRORS}>:-Werror=all-warnings>
            -I${PROJECT_SOURCE_DIR} ${folder}/device_runtime.cu -o ${stem}.ptx
        COMMAND ${CMAKE_COMMAND} -DINPUT=${stem}.ptx -DOUTPUT=${stem}.cpp -DNAMESPACE=qs::ptx -DFUNCTION=deviceRuntimePtx
            -P ${PROJECT_SOURCE_DIR}/cmake/embed_file.cmake
        DEPENDS ${folder}/device_runtime.cu ${folder}/protocol.hpp ${PROJECT_SOURCE_DIR}/cmake/embed_file.cmake
        COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE ${stem}.cpp)
endfunction()

# qs_resources(TARGET PATH...): defines qs::resource() over these text files under resources/.
function(qs_resources target)
    set(entries "")
    foreach(path IN LISTS ARGN)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/${path})
        file(READ ${PROJECT_SOURCE_DIR}/resources/${path} text)
        string(APPEND entries "    if (path == \"${path}\")\n        return R\"resource(${text})resource\";\n")
    endforeach()
    file(CONFIGURE OUTPUT ${generated_dir}/resources.cpp @ONLY CONTENT
        "#include <string_view>\nnamespace qs {\nstd::string_view resource(std::string_view path) {\n@entries@    return {};\n}\n}\n")
    target_sources(${target} PRIVATE ${generated_dir}/resources.cpp)
endfunction()
