# What the tests share.
invivo_folder(TEST SEPARATE USES tools/model/formats tools/protocol
  capture/image/queries LINKS rapidcheck)
target_link_libraries(${target} PUBLIC
  $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
target_compile_definitions(${target} PUBLIC
  INVIVO_LLVM_MAJOR="${LLVM_VERSION_MAJOR}"
  INVIVO_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  INVIVO_BINARY_DIR="${PROJECT_BINARY_DIR}"
  INVIVO_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
