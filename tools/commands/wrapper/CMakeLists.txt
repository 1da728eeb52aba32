# Runs Clang with our plugin, for invivo-cc and invivo-c++.
invivo_folder(USES typesys/support)
# ccache tells compilers apart by their own files, so ours change with the plugin.
add_custom_command(OUTPUT plugin_hash.cpp DEPENDS invivo_capture_pass hash_plugin.cmake
  COMMAND ${CMAKE_COMMAND} -DPLUGIN=$<TARGET_FILE:invivo_capture_pass>
          -DOUTPUT=plugin_hash.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/hash_plugin.cmake)
target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/plugin_hash.cpp)
set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(${target} PRIVATE INVIVO_CLANG="${INVIVO_CLANG}")
