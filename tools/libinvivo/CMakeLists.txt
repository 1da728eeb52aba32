# libinvivo: the API's functions, each of which starts a job in an engine.
invivo_folder(SHARED invivo USES tools/protocol HEADERS
  tools/libinvivo/include/invivo)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(${target} invivo-engine invivo-target)
target_include_directories(${target} PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(${target} INTERFACE cxx_std_17)
target_link_options(${target} PRIVATE LINKER:-z,defs LINKER:--version-script=${exports})
set_target_properties(${target} PROPERTIES EXPORT_NAME invivo LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION 0)
