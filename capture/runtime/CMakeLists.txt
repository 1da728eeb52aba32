# The library that is preloaded into the host.
invivo_folder(MODULE invivo_runtime RESTRICTED HEADERS capture/objects)
target_compile_options(${target} PRIVATE -falign-functions=16 -ftls-model=initial-exec)
# Linked as C, to bring no C++ library into the host. libgcc_s has to be there
# before a C host loads a C++ plugin.
set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(${target} PRIVATE -Wl,--no-as-needed gcc_s -Wl,--as-needed)
target_link_options(${target} PRIVATE LINKER:-z,now LINKER:-z,defs)
