target_compile_definitions(typesys_headers INTERFACE
  INVIVO_VERSION="${PROJECT_VERSION}")

add_library(invivo_typesys STATIC
  support/text.cpp constraints.cpp inference.cpp layout.cpp)
target_link_libraries(invivo_typesys
  PUBLIC typesys_headers Microsoft.GSL::GSL fmt::fmt tl::expected)

# Apart, so that what only decodes inputs needs no LLVM.
add_library(invivo_typesys_bitcode STATIC
  bitcode_signature.cpp parameter_uses.cpp)
target_link_libraries(invivo_typesys_bitcode
  PUBLIC invivo_typesys PRIVATE llvm_library)
