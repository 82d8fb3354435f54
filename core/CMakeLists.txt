# Everything that the engine process needs. It uses no Qt.
add_library(qs_engine STATIC
    base/json_fields.cpp
    base/quantity.cpp
    driver/driver.cpp
    driver/handles.cpp
    driver/nvml.cpp
    driver/real_host.cpp
    engine/clock_alignment.cpp
    engine/device_id.cpp
    engine/engine.cpp
    engine/engine_process.cpp
    engine/gpu.cpp
    engine/guard.cpp
    engine/inbox.cpp
    engine/launch_loop.cpp
    engine/launcher.cpp
    engine/ledger.cpp
    engine/loaded_workload.cpp
    engine/machine_facts.cpp
    engine/machine_survey.cpp
    engine/observer.cpp
    engine/ramp.cpp
    engine/segment_runner.cpp
    platform/reset_log.cpp
    settings/setting_table.cpp
    settings/text_form.cpp
    sim/profile.cpp
    sim/sim_card.cpp
    sim/sim_entry_points.cpp
    sim/sim_gpu.cpp
    sim/sim_host.cpp
    sim/sim_pc.cpp
    stream/ring.cpp
    sync/callback.cpp
    sync/context_flags.cpp
    sync/event.cpp
    sync/poll.cpp
    sync/predictive.cpp
    sync/sync_mode.cpp
    sync/waiter.cpp
    workloads/cost_shape.cpp
    workloads/workload.cpp)
qs_platform_sources(qs_engine platform/clock platform/process platform/reset_log platform/shared_memory
    platform/system_facts platform/system_library)
qs_resources(qs_engine profiles/server.json profiles/desktop.json profiles/laptop.json)
target_link_libraries(qs_engine PUBLIC qs_options qs_cuda_headers fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
    ${CMAKE_DL_LIBS} $<$<BOOL:${WIN32}>:wevtapi>)

qs_kernel_image(qs_kernels)

# Everything from the session on. It may use Qt Core, never Qt Gui.
add_library(qs_core STATIC
    analysis/backlog_tracker.cpp
    analysis/chart_data.cpp
    analysis/clock_map.cpp
    analysis/histogram.cpp
    analysis/metrics.cpp
    analysis/post_mortem.cpp
    analysis/queue_tracker.cpp
    analysis/segment_analyzer.cpp
    analysis/stored_run.cpp
    analysis/verdict.cpp
    export/csv_writer.cpp
    export/launch_csv.cpp
    export/output_file.cpp
    export/run_json.cpp
    export/run_text.cpp
    recording/codec.cpp
    recording/recording_file.cpp
    recording/run_parts.cpp
    recording/sqlite.cpp
    recording/text_form.cpp
    session/engine_link.cpp
    session/engine_run.cpp
    session/folders.cpp
    session/gpu_claim.cpp
    session/live_segment.cpp
    session/recorder.cpp
    session/recording_target.cpp
    session/run_writer.cpp
    session/session.cpp
    session/unsaved_runs.cpp)
target_link_libraries(qs_core PUBLIC qs_engine Qt6::Core SQLite::SQLite3)
