add_library(invivo_installation STATIC libinvivo/installation.cpp)
target_link_libraries(invivo_installation PUBLIC tools_headers ${CMAKE_DL_LIBS})
target_compile_definitions(invivo_installation PRIVATE
  INVIVO_HELPER_DIR="${INVIVO_HELPER_DIR}"
  INVIVO_PASS="$<TARGET_FILE_NAME:invivo_pass>"
  INVIVO_RUNTIME="$<TARGET_FILE_NAME:invivo_runtime>")

add_library(invivo_protocol STATIC target/cargo.cpp worker/protocol.cpp)
target_link_libraries(invivo_protocol PUBLIC tools_headers invivo_image
  PRIVATE llvm_library)

# Running inputs and judging their faults, for a worker and an exported target.
add_library(invivo_session STATIC
  worker/call_report.cpp worker/distances.cpp worker/explanation.cpp
  worker/exceptions.cpp worker/refusals.cpp
  worker/guesses.cpp worker/hosts_faults.cpp worker/identity.cpp
  worker/leaks.cpp worker/original_buffer.cpp worker/probe.cpp worker/report.cpp
  worker/reproducer.cpp worker/self_check.cpp worker/session.cpp
  worker/stack_reader.cpp worker/start_up.cpp worker/verdict.cpp
  worker/words.cpp worker/synthesis/doubts.cpp worker/synthesis/recipes.cpp
  worker/synthesis/judge_calls.cpp worker/synthesis/judge_variants.cpp)
target_link_libraries(invivo_session PUBLIC llvm_library invivo_protocol
  invivo_jit invivo_sandbox invivo_collector ${SECCOMP_LIBRARY})
invivo_precompile(invivo_session)
# At an address of its own, where no host has its program even with address
# randomisation off: above a fixed-address one, and below the shadow.
set(guest_friendly_layout -fuse-ld=bfd
  LINKER:-Ttext-segment=0x38000000,--section-start=.invivo_gate=0x3f000000)

add_executable(invivo-worker
  worker/branches.cpp worker/debug.cpp worker/domains.cpp
  worker/environment_watch.cpp worker/export.cpp worker/finding_filter.cpp
  worker/fuzz.cpp worker/guest_reducer.cpp worker/main.cpp worker/measure.cpp
  worker/minimise.cpp worker/promotion.cpp worker/replay.cpp
  worker/screen.cpp worker/secret_copies.cpp
  worker/sift.cpp worker/starting_inputs.cpp
  worker/steering.cpp worker/survey.cpp worker/tiers.cpp worker/validity.cpp
  worker/synthesis/crash_filter.cpp worker/synthesis/trial.cpp)
target_link_libraries(invivo-worker PRIVATE invivo_session invivo_domains
  ${CMAKE_DL_LIBS})
invivo_precompile(invivo-worker)
target_link_options(invivo-worker PRIVATE -no-pie ${guest_friendly_layout})
set_target_properties(invivo-worker PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${INVIVO_HELPER_OUTPUT})
install(TARGETS invivo-worker DESTINATION ${INVIVO_HELPER_DIR})

add_subdirectory(target)

add_library(invivo_api_headers INTERFACE)
target_include_directories(invivo_api_headers INTERFACE libinvivo/include)

add_library(invivo_core STATIC
  libinvivo/campaign.cpp libinvivo/dictionary.cpp libinvivo/inspect.cpp
  libinvivo/json.cpp libinvivo/output_folder.cpp libinvivo/plan_file.cpp
  libinvivo/point_plans.cpp libinvivo/points.cpp libinvivo/replay.cpp libinvivo/targets.cpp
  libinvivo/text_file.cpp libinvivo/until.cpp libinvivo/worker_process.cpp
  libinvivo/campaign/confirmation.cpp libinvivo/campaign/lines.cpp
  libinvivo/campaign/preparation.cpp libinvivo/campaign/state.cpp
  libinvivo/campaign/accounts.cpp libinvivo/campaign/corpus.cpp
  libinvivo/campaign/lanes.cpp libinvivo/campaign/optimisation.cpp
  libinvivo/campaign/schedule.cpp
  libinvivo/campaign/schedule_file.cpp libinvivo/campaign/setup.cpp
  libinvivo/campaign/turn.cpp libinvivo/campaign/waypoint_ledger.cpp
  libinvivo/campaign/waypoints.cpp libinvivo/waypoints/change.cpp
  libinvivo/waypoints/choice.cpp libinvivo/waypoints/diff_file.cpp
  libinvivo/examination.cpp libinvivo/reports.cpp libinvivo/summary_file.cpp
  libinvivo/debugger/gdb.cpp libinvivo/debugger/module_file.cpp
  libinvivo/reports/page.cpp libinvivo/reports/plot.cpp
  libinvivo/reports/sarif.cpp libinvivo/reports/source.cpp
  libinvivo/config/afllive_file.cpp libinvivo/config/config_file.cpp
  libinvivo/config/points_text.cpp libinvivo/plan_parts.cpp
  libinvivo/campaign/samples.cpp libinvivo/campaign/synthesis.cpp
  libinvivo/synthesis/catalog.cpp libinvivo/synthesis/choice.cpp
  libinvivo/synthesis/drivers_file.cpp libinvivo/synthesis/replays.cpp
  libinvivo/new_code.cpp libinvivo/new_code/comparison.cpp
  libinvivo/new_code/function_hazards.cpp libinvivo/new_code/matching.cpp
  libinvivo/new_code/outline.cpp libinvivo/new_code/rebinding.cpp
  libinvivo/new_code/record_hazards.cpp libinvivo/new_code/records.cpp
  libinvivo/new_code/captured_state.cpp libinvivo/new_code/initialisers.cpp
  libinvivo/new_code/reach.cpp libinvivo/new_code/variables.cpp libinvivo/regression.cpp
  libinvivo/campaign/earlier_findings.cpp libinvivo/campaign/omissions.cpp
  libinvivo/refusals.cpp libinvivo/campaign/exchange.cpp libinvivo/campaign/shares.cpp
  libinvivo/merge.cpp libinvivo/merge/corpora.cpp libinvivo/merge/findings.cpp
  libinvivo/merge/images.cpp libinvivo/merge/schedules.cpp libinvivo/merge/summaries.cpp
  libinvivo/export.cpp libinvivo/export/excerpt.cpp libinvivo/export/seed_archive.cpp
  libinvivo/replayer.cpp libinvivo/report_text.cpp libinvivo/routes.cpp)
target_link_libraries(invivo_core
  PUBLIC invivo_protocol invivo_collector invivo_installation invivo_api_headers
  PRIVATE invivo_domains invivo_ir llvm_library nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
  ${MINIZIP_LIBRARY})
invivo_precompile(invivo_core)

add_library(invivo_wire STATIC
  libinvivo/client/trees.cpp libinvivo/client/wire.cpp)
target_link_libraries(invivo_wire PUBLIC tools_headers invivo_api_headers
  invivo_typesys nlohmann_json::nlohmann_json)

add_executable(invivo-engine
  engine/answers.cpp engine/client.cpp engine/main.cpp engine/operations.cpp
  engine/settings.cpp engine/texts.cpp)
target_link_libraries(invivo-engine PRIVATE invivo_core invivo_wire)
invivo_precompile(invivo-engine)
set_target_properties(invivo-engine PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${INVIVO_HELPER_OUTPUT})
add_dependencies(invivo-engine invivo_runtime invivo-target invivo-worker)
install(TARGETS invivo-engine DESTINATION ${INVIVO_HELPER_DIR})

# The commands have it built in, so that they need only the helpers' folder.
add_library(invivo_client OBJECT libinvivo/client/api.cpp
  libinvivo/client/c_api.cpp libinvivo/client/engine_process.cpp)
target_link_libraries(invivo_client
  PRIVATE invivo_wire invivo_system invivo_installation)
add_dependencies(invivo_client invivo-engine)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/libinvivo/client/exports.map)
add_library(libinvivo SHARED)
target_link_libraries(libinvivo PRIVATE invivo_client)
target_include_directories(libinvivo INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/libinvivo/include>)
target_compile_features(libinvivo INTERFACE cxx_std_17)
target_link_options(libinvivo PRIVATE
  LINKER:-z,defs LINKER:--version-script=${exports})
set_target_properties(libinvivo PROPERTIES
  OUTPUT_NAME invivo EXPORT_NAME invivo LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS libinvivo EXPORT invivo
        LIBRARY DESTINATION lib INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY libinvivo/include/invivo TYPE INCLUDE)

function(invivo_command name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  install(TARGETS ${name} DESTINATION bin)
endfunction()

# ccache tells compilers apart by their own files, so ours change with the plugin.
add_custom_command(OUTPUT plugin_hash.cpp DEPENDS invivo_pass commands/hash_plugin.cmake
  COMMAND ${CMAKE_COMMAND} -DPLUGIN=$<TARGET_FILE:invivo_pass> -DOUTPUT=plugin_hash.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/commands/hash_plugin.cmake)
add_library(invivo_plugin_hash STATIC ${CMAKE_CURRENT_BINARY_DIR}/plugin_hash.cpp)

foreach(name invivo-cc invivo-c++)
  string(REGEX REPLACE "[^+]" "" suffix ${name})
  invivo_command(${name} commands/compiler.cpp)
  target_link_libraries(${name} PRIVATE invivo_installation invivo_plugin_hash)
  target_compile_definitions(${name} PRIVATE
    INVIVO_NAME="${name}" INVIVO_CLANG="${INVIVO_CLANG}${suffix}")
endforeach()

foreach(name invivo-ci invivo-slurm)
  configure_file(recipes/${name} ${PROJECT_BINARY_DIR}/bin/${name} COPYONLY)
  install(PROGRAMS recipes/${name} DESTINATION bin)
endforeach()
install(FILES recipes/github.yml recipes/gitlab-ci.yml
        DESTINATION ${CMAKE_INSTALL_DATADIR}/invivo)

# Of the project's headers, the commands can include only these and the API's.
set(root ${PROJECT_BINARY_DIR}/rooms/commands)
foreach(name tools/commands typesys/support capture/image/files.h)
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY ${root}/${folder})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${root}/${name} SYMBOLIC)
endforeach()
add_library(invivo_console STATIC
  commands/capturing.cpp commands/console.cpp commands/fuzzing.cpp
  commands/options.cpp commands/progress.cpp commands/replaying.cpp
  commands/scaling.cpp
  $<TARGET_OBJECTS:invivo_client>)
target_include_directories(invivo_console PUBLIC ${root})
target_link_libraries(invivo_console
  PUBLIC invivo_api_headers CLI11::CLI11 fmt::fmt tl::expected
  INTERFACE $<LINK_ONLY:invivo_client>)
invivo_precompile(invivo_console <CLI/CLI.hpp>)

invivo_command(invivo-capture commands/capture.cpp)
invivo_command(invivo-jit-fuzz commands/jit_fuzz.cpp)
invivo_command(invivo commands/invivo.cpp commands/lsp/campaign_progress.cpp
  commands/lsp/channel.cpp commands/lsp/documents.cpp commands/lsp/server.cpp
  commands/lsp/subject.cpp commands/lsp/views.cpp)
target_link_libraries(invivo PRIVATE nlohmann_json::nlohmann_json)
invivo_precompile(invivo <nlohmann/json.hpp>)
foreach(name invivo-capture invivo-jit-fuzz invivo)
  target_link_libraries(${name} PRIVATE invivo_console)
endforeach()

# These wait for workers, so optimising them further would only slow the build.
foreach(name invivo_core invivo-engine invivo_wire invivo_client invivo_console
             invivo-capture invivo-jit-fuzz invivo)
  target_compile_options(${name} PRIVATE -O1)
endforeach()

add_subdirectory(install)
