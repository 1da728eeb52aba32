# Runs in signal handlers or on the guest's thread pointer.
add_library(invivo_sandbox_core STATIC
  checks/allocator_hooks.cpp checks/heap.cpp checks/libc_checks.cpp
  checks/sanitizer_hooks.cpp checks/shadow.cpp guest/execution.cpp
  guest/signals.cpp guest/switch.S kernel/system_calls.cpp
  memory/page_journal.cpp)
invivo_restrict(invivo_sandbox_core)
target_compile_options(invivo_sandbox_core PRIVATE -mfsgsbase -fno-builtin)
target_link_libraries(invivo_sandbox_core PUBLIC sandbox_headers)

add_library(invivo_sandbox STATIC
  checks/diagnosis.cpp fuzzer_bridge.cpp memory/guest_memory.cpp sandbox.cpp)
target_link_libraries(invivo_sandbox
  PUBLIC invivo_sandbox_core invivo_image
  PRIVATE ${LIBFUZZER_ARCHIVE} Threads::Threads)
# Lazy binding would run the loader on the guest's thread pointer.
target_link_options(invivo_sandbox INTERFACE LINKER:-z,now)
