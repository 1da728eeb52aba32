# The Clang plugin. 
invivo_folder(MODULE invivo_pass HOT USES capture/objects)
target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
# Clang's names clash with LLVM's.
set_source_files_properties(frontend.cpp source_reader.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
