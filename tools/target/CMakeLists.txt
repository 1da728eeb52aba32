# invivo-target: a libFuzzer target, once an export has appended a snapshot to
# it.
invivo_folder(HELPER invivo-target HOT HEADERS tools/triage tools/model/formats
  sandbox/fuzzer)
# It is static, so it names archives by their files: the targets would bring
# shared libraries along.
get_property(archives GLOBAL PROPERTY invivo_allowed_tools/target)
list(REMOVE_ITEM archives tools/target capture/runtime)
foreach(folder IN LISTS archives)
  invivo_target_of(${folder} library)
  get_target_property(type ${library} TYPE)
  if(type STREQUAL STATIC_LIBRARY)
    add_dependencies(${target} ${library})
    list(APPEND own $<TARGET_FILE:${library}>)
  endif()
endforeach()
execute_process(
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles orcjit debuginfodwarf
  OUTPUT_VARIABLE llvm_archives COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives UNIX_COMMAND ${llvm_archives})
target_link_libraries(invivo-target PRIVATE -Wl,--start-group ${own}
  ${LIBFUZZER_ARCHIVE} ${llvm_archives} -Wl,--end-group xxhash zstd z)
# Without it, system calls go by their numbers.
find_library(SECCOMP_ARCHIVE libseccomp.a)
if(SECCOMP_ARCHIVE)
  target_link_libraries(invivo-target PRIVATE
    -Wl,--undefined=seccomp_syscall_resolve_num_arch ${SECCOMP_ARCHIVE})
endif()

# These need shared libraries. LLVM refers to them, and never calls them here.
foreach(name dlopen getpwnam_r getpwuid_r setupterm set_curterm del_curterm tigetnum)
  target_link_options(invivo-target PRIVATE
    LINKER:--wrap=${name},--defsym=__wrap_${name}=abort)
endforeach()
target_link_options(invivo-target PRIVATE -static ${INVIVO_GUEST_FRIENDLY_LAYOUT}
  LINKER:--eh-frame-hdr,--gc-sections
  LINKER:--wrap=fopen,--wrap=unlink,--wrap=getrusage)
set_target_properties(invivo-target PROPERTIES SKIP_BUILD_RPATH ON
  INSTALL_RPATH_USE_LINK_PATH OFF)
set_source_files_properties(formatting.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
