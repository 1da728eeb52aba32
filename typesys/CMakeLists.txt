target_compile_definitions(typesys_headers INTERFACE
  INVIVO_VERSION="${PROJECT_VERSION}")

add_library(invivo_typesys STATIC
  captured_call.cpp captured_fields.cpp difference.cpp layout.cpp
  layout_text.cpp minimiser.cpp mutator.cpp place.cpp repair.cpp support/text.cpp
  synthesis/drivers.cpp synthesis/mutator.cpp synthesis/reducer.cpp
  synthesis/sequence.cpp synthesis/transcript.cpp)
target_link_libraries(invivo_typesys
  PUBLIC typesys_headers Microsoft.GSL::GSL fmt::fmt tl::expected)
invivo_precompile(invivo_typesys)

# Apart, so that what only decodes inputs needs no LLVM.
add_library(invivo_inference STATIC
  operand.cpp types.cpp bitcode/debug_types.cpp bitcode/fixed_size.cpp
  bitcode/parameters.cpp bitcode/program.cpp bitcode/uses.cpp
  constraints/afllive.cpp constraints/network.cpp constraints/planner.cpp
  constraints/quantities.cpp constraints/resolution.cpp
  constraints/selection.cpp constraints/shapes.cpp constraints/syntax.cpp
  inference/candidates.cpp inference/entrances.cpp
  inference/inference.cpp inference/pairs.cpp
  inference/probes.cpp inference/proposals.cpp inference/ranking.cpp
  support/suggestions.cpp support/words.cpp
  bitcode/effects.cpp synthesis/object_types.cpp synthesis/planner.cpp)
target_link_libraries(invivo_inference PUBLIC invivo_typesys PRIVATE llvm_library)
invivo_precompile(invivo_inference)
