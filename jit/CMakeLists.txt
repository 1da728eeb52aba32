add_library(invivo_jit STATIC
  bind_module.cpp comparisons.cpp compile.cpp compile_files.cpp
  debug_objects.cpp hand_overs.cpp instrument.cpp keep_faults.cpp line_flags.cpp
  link.cpp meter.cpp narrow_loads.cpp object_cache.cpp places.cpp repeated_checks.cpp resolver.cpp
  symbolizer.cpp undefined.cpp words.cpp)
target_link_libraries(invivo_jit
  PUBLIC jit_headers invivo_image
  PRIVATE invivo_ir llvm_library Threads::Threads)
invivo_precompile(invivo_jit <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
