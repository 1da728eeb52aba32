# Apart, so that libinvivo needs neither LLVM nor zstd.
add_library(invivo_system STATIC image/files.cpp collector/subprocess.cpp)
target_link_libraries(invivo_system PUBLIC capture_headers invivo_typesys)

add_library(invivo_image STATIC
  image/code_patch.cpp image/compression.cpp image/container.cpp image/cpu.cpp
  image/environment.cpp image/image.cpp image/image_writer.cpp
  image/native_symbols.cpp image/snapshot_call.cpp image/surroundings.cpp)
target_link_libraries(invivo_image
  PUBLIC invivo_system cereal::cereal
  PRIVATE ${ZSTD_LIBRARY} ${XXHASH_LIBRARY})
invivo_precompile(invivo_image)

# What the clang plugin and the JIT both do to IR.
add_library(invivo_ir STATIC pass/padding.cpp pass/source_path.cpp)
target_link_libraries(invivo_ir PUBLIC capture_headers llvm_headers)

# Clang, which loads it, supplies LLVM and itself.
add_library(invivo_pass MODULE
  pass/address_rows.cpp pass/entry_check.cpp pass/file_record.cpp
  pass/frontend.cpp pass/frontend_notes.cpp pass/plugin.cpp pass/references.cpp
  pass/row_groups.cpp pass/sanitizer_calls.cpp)
target_link_libraries(invivo_pass PRIVATE invivo_ir invivo_image)
invivo_precompile(invivo_pass <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
target_link_options(invivo_pass PRIVATE LINKER:--exclude-libs,ALL)

add_library(invivo_runtime MODULE
  runtime/arena.cpp runtime/caller_chains.cpp runtime/channel.cpp
  runtime/children.cpp runtime/host_memory.cpp runtime/malloc.cpp
  runtime/other_allocators.cpp runtime/sieve.cpp
  runtime/manual_poison.cpp runtime/points.cpp runtime/point_entry.S
  runtime/snapshot.cpp)
invivo_restrict(invivo_runtime)
target_compile_options(invivo_runtime PRIVATE
  -fno-builtin -falign-functions=16 -ftls-model=initial-exec)
# Linked as C, to bring no C++ library into the host. libgcc_s has to be there
# before a C host loads a C++ plugin.
set_target_properties(invivo_runtime PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(invivo_runtime PRIVATE capture_headers
  -Wl,--no-as-needed gcc_s -Wl,--as-needed)
target_link_options(invivo_runtime PRIVATE LINKER:-z,now LINKER:-z,defs)

set_target_properties(invivo_pass invivo_runtime PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${INVIVO_HELPER_OUTPUT})
install(TARGETS invivo_pass invivo_runtime DESTINATION ${INVIVO_HELPER_DIR})

add_library(invivo_collector STATIC
  collector/collector.cpp collector/connection.cpp collector/discovery.cpp
  collector/elf_file.cpp collector/embedded_files.cpp
  collector/known_code.cpp collector/library_scope.cpp collector/live_call.cpp
  collector/call_sample.cpp collector/exchanges.cpp collector/origins.cpp
  collector/point_set.cpp
  collector/seed_sample.cpp collector/sieve_plan.cpp
  collector/file_recorder.cpp collector/file_tree.cpp collector/file_watcher.cpp
  collector/function_names.cpp collector/host_diagnosis.cpp
  collector/host_endings.cpp collector/host_tree.cpp collector/test_frameworks.cpp
  collector/process_memory.cpp
  collector/process_state.cpp collector/row_finder.cpp
  collector/snapshot_reader.cpp)
target_link_libraries(invivo_collector
  PUBLIC invivo_image invivo_inference PRIVATE llvm_library Threads::Threads)
target_compile_definitions(invivo_collector PRIVATE
  INVIVO_RUNTIME="$<TARGET_FILE_NAME:invivo_runtime>")
invivo_precompile(invivo_collector)
