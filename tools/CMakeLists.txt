add_library(invivo_installation STATIC libinvivo/installation.cpp)
target_link_libraries(invivo_installation PUBLIC tools_headers)
target_compile_definitions(invivo_installation PRIVATE
  INVIVO_HELPER_DIR="${INVIVO_HELPER_DIR}"
  INVIVO_PASS="$<TARGET_FILE_NAME:invivo_pass>"
  INVIVO_RUNTIME="$<TARGET_FILE_NAME:invivo_runtime>")

add_library(invivo_protocol STATIC worker/protocol.cpp)
target_link_libraries(invivo_protocol PUBLIC tools_headers invivo_image
  PRIVATE llvm_library)

add_executable(invivo-worker
  worker/branches.cpp worker/call_report.cpp worker/debug.cpp
  worker/finding_filter.cpp worker/fuzz.cpp worker/guesses.cpp
  worker/hosts_faults.cpp worker/identity.cpp
  worker/leaks.cpp worker/main.cpp worker/measure.cpp
  worker/minimise.cpp worker/original_buffer.cpp worker/probe.cpp
  worker/promotion.cpp
  worker/replay.cpp worker/report.cpp worker/reproducer.cpp
  worker/self_check.cpp worker/session.cpp worker/stack_reader.cpp
  worker/start_up.cpp worker/starting_inputs.cpp worker/survey.cpp
  worker/tiers.cpp worker/verdict.cpp
  worker/domains.cpp worker/guest_reducer.cpp worker/steering.cpp
  worker/validity.cpp worker/synthesis/crash_filter.cpp
  worker/synthesis/doubts.cpp worker/synthesis/recipes.cpp
  worker/synthesis/judge_calls.cpp worker/synthesis/judge_variants.cpp
  worker/synthesis/trial.cpp)
target_link_libraries(invivo-worker PRIVATE llvm_library invivo_protocol invivo_jit
  invivo_domains invivo_sandbox invivo_collector ${SECCOMP_LIBRARY}
  ${CMAKE_DL_LIBS})
invivo_precompile(invivo-worker)
# At an address of its own, where no host has its program even with address
# randomisation off: above a fixed-address one, and below the shadow.
target_link_options(invivo-worker PRIVATE
  -no-pie -fuse-ld=bfd LINKER:-Ttext-segment=0x38000000)
set_target_properties(invivo-worker PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${INVIVO_HELPER_OUTPUT})
install(TARGETS invivo-worker DESTINATION ${INVIVO_HELPER_DIR})

add_library(invivo_api STATIC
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
  libinvivo/synthesis/drivers_file.cpp libinvivo/synthesis/replays.cpp)
target_link_libraries(invivo_api
  PUBLIC invivo_protocol invivo_collector invivo_installation
  PRIVATE invivo_domains llvm_library nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
invivo_precompile(invivo_api)

function(invivo_command name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  install(TARGETS ${name} DESTINATION bin)
endfunction()

foreach(name invivo-cc invivo-c++)
  string(REGEX REPLACE "[^+]" "" suffix ${name})
  invivo_command(${name} commands/compiler.cpp)
  target_link_libraries(${name} PRIVATE invivo_installation)
  target_compile_definitions(${name} PRIVATE
    INVIVO_NAME="${name}" INVIVO_CLANG="${INVIVO_CLANG}${suffix}")
  add_dependencies(${name} invivo_pass)
endforeach()

add_library(invivo_console STATIC
  commands/capturing.cpp commands/console.cpp commands/fuzzing.cpp
  commands/progress.cpp)
target_link_libraries(invivo_console PUBLIC invivo_api CLI11::CLI11)

invivo_command(invivo-capture commands/capture.cpp)
invivo_command(invivo-jit-fuzz commands/jit_fuzz.cpp)
invivo_command(invivo commands/invivo.cpp)
foreach(name invivo-capture invivo-jit-fuzz invivo)
  target_link_libraries(${name} PRIVATE invivo_console)
  add_dependencies(${name} invivo_runtime invivo-worker)
endforeach()

# These wait for workers, so optimising them further would only slow the build.
foreach(name invivo_api invivo_console invivo-capture invivo-jit-fuzz invivo)
  target_compile_options(${name} PRIVATE -O1)
endforeach()
