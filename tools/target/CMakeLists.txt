# The program that an export appends a snapshot to. It is static, so it names
# archives by their files: the targets would bring shared libraries along.
add_executable(invivo-target
  dialect.cpp endings.cpp formatting.cpp main.cpp settings.cpp tester.cpp)
target_link_libraries(invivo-target PRIVATE tools_headers llvm_headers
  Microsoft.GSL::GSL tl::expected cereal::cereal)

set(own invivo_session invivo_protocol invivo_jit invivo_sandbox
  invivo_sandbox_core invivo_novelty invivo_collector invivo_image
  invivo_inference invivo_system invivo_typesys)
add_dependencies(invivo-target ${own})
list(TRANSFORM own REPLACE ".+" "$<TARGET_FILE:\\0>")
execute_process(
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles orcjit debuginfodwarf
  OUTPUT_VARIABLE llvm_archives COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives UNIX_COMMAND ${llvm_archives})
target_link_libraries(invivo-target PRIVATE -Wl,--start-group ${own}
  ${LIBFUZZER_ARCHIVE} ${llvm_archives} -Wl,--end-group seccomp xxhash zstd z)

# These need a shared C library. LLVM refers to them, and never calls them here.
foreach(name dlopen getpwnam_r getpwuid_r)
  target_link_options(invivo-target PRIVATE
    LINKER:--wrap=${name},--defsym=__wrap_${name}=abort)
endforeach()
target_link_options(invivo-target PRIVATE -static ${guest_friendly_layout}
  LINKER:--eh-frame-hdr,--gc-sections
  LINKER:--wrap=fopen,--wrap=unlink,--wrap=getrusage)
set_target_properties(invivo-target PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${INVIVO_HELPER_OUTPUT} SKIP_BUILD_RPATH ON
  INSTALL_RPATH_USE_LINK_PATH OFF)
install(TARGETS invivo-target DESTINATION ${INVIVO_HELPER_DIR})
