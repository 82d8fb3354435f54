# Stands alone: add_subdirectory() this folder, then link QueueScope::pacer.
add_library(queuescope_pacer INTERFACE)
add_library(QueueScope::pacer ALIAS queuescope_pacer)
target_include_directories(queuescope_pacer INTERFACE ${CMAKE_CURRENT_LIST_DIR}/include)
target_compile_features(queuescope_pacer INTERFACE cxx_std_17)
