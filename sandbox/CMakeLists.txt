# Runs in signal handlers or on the guest's thread pointer.
add_library(invivo_sandbox_core STATIC
  checks/allocator_hooks.cpp checks/comparison_entry.S checks/comparisons.cpp
  checks/fake_stack.cpp checks/heap.cpp
  checks/libc/control.cpp checks/libc/described.cpp
  checks/libc/memory.cpp checks/libc/printing.cpp
  checks/libc/scanning.cpp checks/libc/streams.cpp checks/libc/strings.cpp
  checks/sanitizer_hooks.cpp checks/shadow.cpp guest/debugger_stop.cpp
  guest/execution.cpp
  guest/signals.cpp guest/stacks.cpp guest/switch.S guest/thread_locals.cpp
  kernel/clock.cpp kernel/descriptors.cpp kernel/guest_signals.cpp
  kernel/locks.cpp kernel/refusals.cpp
  kernel/mappings.cpp kernel/nodes.cpp kernel/paths.cpp kernel/places.cpp
  kernel/polling.cpp kernel/process.cpp kernel/scheduler.cpp kernel/shortcut.S
  kernel/status.cpp   kernel/system_calls.cpp kernel/threads.cpp kernel/transfers.cpp
  memory/anonymous_pages.cpp memory/page_journal.cpp synthesis/invented.cpp
  waypoints/records.cpp)
invivo_restrict(invivo_sandbox_core)
target_compile_options(invivo_sandbox_core PRIVATE -mfsgsbase -fno-builtin)
# Its hooks leave the vector registers alone. Clang needs x87 for the standard
# library's headers.
set_source_files_properties(checks/comparisons.cpp PROPERTIES COMPILE_OPTIONS
  "-mgeneral-regs-only;$<$<CXX_COMPILER_ID:Clang>:-mx87>")
target_link_libraries(invivo_sandbox_core PUBLIC sandbox_headers)

# It needs no guest, so unit tests link it.
add_library(invivo_novelty STATIC
  novelty.cpp waypoints/bursts.cpp waypoints/pool.cpp waypoints/reducer_check.cpp)
target_link_libraries(invivo_novelty PUBLIC sandbox_headers invivo_typesys)

add_library(invivo_sandbox STATIC
  arguments.cpp checks/diagnosis.cpp checks/leaks.cpp confinement.cpp
  feedback.cpp fuzzer_bridge.cpp guided_mutator.cpp kernel/boot.cpp
  memory/guest_memory.cpp native_patches.cpp sandbox.cpp
  synthesis/caller.cpp synthesis/live_objects.cpp waypoints/key_reader.cpp)
target_link_libraries(invivo_sandbox
  PUBLIC invivo_sandbox_core invivo_novelty invivo_image
  PRIVATE ${LIBFUZZER_ARCHIVE} ${SECCOMP_LIBRARY} Threads::Threads)
invivo_precompile(invivo_sandbox)
# Lazy binding would run the loader on the guest's thread pointer.
target_link_options(invivo_sandbox INTERFACE LINKER:-z,now)
# libFuzzer hands its corpus to fuzzer_bridge.cpp, as it may write no file.
target_link_options(invivo_sandbox INTERFACE LINKER:--wrap=fopen,--wrap=unlink)
