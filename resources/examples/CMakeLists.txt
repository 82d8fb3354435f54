# The example kernels as PTX beside their descriptions, in the build folder and when installed.
set(examples_dir ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples)
foreach(name nearest.cu nearest.json rows.cu rows.json plan.json paced_fractal.cu ship_tap.hpp ships_tap.cu slow_render.cu)
    configure_file(${name} ${examples_dir}/${name} COPYONLY)
endforeach()
foreach(name nearest rows)
    add_custom_command(OUTPUT ${examples_dir}/${name}.ptx DEPENDS ${name}.cu VERBATIM
        COMMAND ${QUEUESCOPE_NVCC} -ptx -arch=compute_${QUEUESCOPE_OLDEST_ARCHITECTURE} -Wno-deprecated-gpu-targets
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu -o ${examples_dir}/${name}.ptx)
endforeach()
add_custom_target(examples ALL DEPENDS ${examples_dir}/nearest.ptx ${examples_dir}/rows.ptx)
