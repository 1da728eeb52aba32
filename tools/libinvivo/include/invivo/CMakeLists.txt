# The installed headers of the API.
invivo_folder()
install(DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} TYPE INCLUDE PATTERN CMakeLists.txt EXCLUDE)
