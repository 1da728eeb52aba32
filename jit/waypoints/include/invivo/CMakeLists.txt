# The installed headers for users' own domains.
invivo_folder()
# The compiler wrappers search a folder that holds nothing else.
foreach(name domain.h waypoints.h)
  configure_file(${name} ${INVIVO_HELPER_OUTPUT}/include/invivo/${name} COPYONLY)
  install(FILES ${name} DESTINATION ${INVIVO_HELPER_DIR}/include/invivo)
  install(FILES ${name} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/invivo)
endforeach()
