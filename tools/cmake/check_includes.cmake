# Fails if a source file includes a header from a folder that its own does not
# use. Each line of RULES is a folder, and then the others that it may include.
cmake_minimum_required(VERSION 3.22)

file(STRINGS ${RULES} rules)
foreach(rule IN LISTS rules)
  string(REPLACE " " ";" allowed ${rule})
  list(GET allowed 0 folder)
  file(GLOB sources RELATIVE ${CMAKE_SOURCE_DIR} ${folder}/*.h ${folder}/*.cpp ${folder}/*.S)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} lines REGEX "^#include \".*/")
    foreach(line IN LISTS lines)
      string(REGEX REPLACE "^#include \"(.*)/[^/]*\".*" "\\1" used "${line}")
      if(NOT used IN_LIST allowed)
        message(SEND_ERROR "${source} includes a header of ${used}, which "
          "${folder}/CMakeLists.txt does not list under USES")
      endif()
    endforeach()
  endforeach()
endforeach()
