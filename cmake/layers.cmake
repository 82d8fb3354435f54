# The macros of <windows.h> must not reach the other sources of a batch.
function(qs_compile_windows_sources_alone)
    list(FILTER ARGN INCLUDE REGEX "_windows\\.cpp$")
    if(ARGN)
        set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
endfunction()

# qs_limit_includes(TARGET FOLDER LAYER...): the target's build fails if FOLDER includes from any other layer.
function(qs_limit_includes target folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp ${folder}/*.cu)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake)
    set(passed ${CMAKE_CURRENT_BINARY_DIR}/${target}.includes-passed)
    add_custom_command(OUTPUT ${passed} DEPENDS ${sources} ${script} COMMENT "Checking the includes of ${target}" VERBATIM
        COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDER=${folder} "-DLAYERS=${ARGN}" -P ${script}
        COMMAND ${CMAKE_COMMAND} -E touch ${passed})
    target_sources(${target} PRIVATE ${passed})
endfunction()

# Sets `result` to these layers and all that they may use.
function(qs_layers_reached result)
    set(reached ${ARGN})
    foreach(layer IN LISTS ARGN)
        get_property(below GLOBAL PROPERTY QS_BELOW_${layer})
        list(APPEND reached ${below})
    endforeach()
    list(REMOVE_DUPLICATES reached)
    set(${result} ${reached} PARENT_SCOPE)
endfunction()

# qs_layer(NAME [MODULE] [USES LAYER...] [LIBRARIES LIBRARY...]) builds all of the folder NAME as the target qs_NAME.
function(qs_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 layer MODULE "" "USES;LIBRARIES")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
    if(WIN32)
        list(FILTER sources EXCLUDE REGEX "_linux\\.cpp$")
    else()
        list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
    endif()
    qs_compile_windows_sources_alone(${sources})
    if(layer_MODULE)
        add_library(qs_${name} MODULE ${sources})
    else()
        add_library(qs_${name} STATIC ${sources})
    endif()

    qs_layers_reached(below ${layer_USES})
    set_property(GLOBAL PROPERTY QS_BELOW_${name} ${below})
    qs_limit_includes(qs_${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${name} ${below})
    list(TRANSFORM layer_USES PREPEND qs_)
    target_link_libraries(qs_${name} PUBLIC ${layer_USES} ${layer_LIBRARIES})
endfunction()
