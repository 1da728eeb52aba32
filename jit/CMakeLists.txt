add_library(invivo_domains STATIC
  waypoints/domains/cmp.cpp waypoints/domains/diff.cpp waypoints/domains/mem.cpp
  waypoints/domains/perf.cpp waypoints/domains/slow.cpp
  waypoints/domains/valid.cpp)
target_link_libraries(invivo_domains PUBLIC jit_headers)

# The compiler wrappers search a folder that holds nothing else.
set(headers ${CMAKE_CURRENT_SOURCE_DIR}/waypoints/include/invivo)
foreach(name domain.h waypoints.h)
  configure_file(${headers}/${name} ${INVIVO_HELPER_OUTPUT}/include/invivo/${name}
                 COPYONLY)
endforeach()
install(DIRECTORY ${headers} DESTINATION ${INVIVO_HELPER_DIR}/include)
install(DIRECTORY ${headers} TYPE INCLUDE)

add_library(invivo_jit STATIC
  bind_module.cpp comparisons.cpp compile.cpp compile_files.cpp
  debug_objects.cpp hand_overs.cpp instrument.cpp failure_helpers.cpp vector_accesses.cpp
  keep_faults.cpp line_flags.cpp
  link.cpp meter.cpp moved_lines.cpp narrow_loads.cpp object_cache.cpp
  places.cpp repeated_checks.cpp resolver.cpp
  drivers.cpp symbolizer.cpp typed_loads.cpp undefined.cpp words.cpp
  waypoints/allocators.cpp waypoints/marks.cpp waypoints/sites.cpp
  waypoints/walk.cpp)
target_link_libraries(invivo_jit
  PUBLIC jit_headers invivo_image
  PRIVATE invivo_ir llvm_library Threads::Threads)
invivo_precompile(invivo_jit <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
