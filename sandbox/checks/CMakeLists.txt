# The hooks that instrumented code calls.
invivo_folder(RESTRICTED USES sandbox/kernel)
# Its hooks leave the vector registers alone. Clang needs x87 for the standard
# library's headers.
set_source_files_properties(comparisons.cpp PROPERTIES COMPILE_OPTIONS
  "-mgeneral-regs-only;$<$<CXX_COMPILER_ID:Clang>:-mx87>")
