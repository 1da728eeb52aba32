# Runs Clang with our plugin, for invivo-cc and invivo-c++.
invivo_folder(USES typesys/support)
# ccache tells compilers apart by their own files, so ours change with the plugin.
add_custom_command(OUTPUT plugin_hash.cpp DEPENDS invivo_capture_pass hash_plugin.cmake
  COMMAND ${CMAKE_COMMAND} -DPLUGIN=$<TARGET_FILE:invivo_capture_pass>
          -DOUTPUT=plugin_hash.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/hash_plugin.cmake)
target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/plugin_hash.cpp)
set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
add_dependencies(${target} invivo_capture_pass_version_check)
# A link and no string, so that a package can bring a Clang of its own.
file(MAKE_DIRECTORY ${INVIVO_HELPER_OUTPUT})
file(CREATE_LINK ${INVIVO_CLANG} ${INVIVO_HELPER_OUTPUT}/clang SYMBOLIC)
install(FILES ${INVIVO_HELPER_OUTPUT}/clang DESTINATION ${INVIVO_HELPER_DIR})
