# Every source folder is one target, declared by one call in its CMakeLists.txt:
#
#   invivo_folder([KIND] [OPTION...] [USES folder...] [HEADERS folder...]
#                 [LINKS library...])
#
# KIND is COMMAND, HELPER, MODULE or SHARED with the name of a file to install,
# PROGRAM with the name of one that is not installed, or OBJECT. Without one, the
# folder is a static library. The call sets `target`.
#
#   USES        Folders whose code it calls. They have to be declared earlier, so
#               no dependency can run back up the list in the top CMakeLists.txt.
#   HEADERS     Folders whose headers it reads, but which it must not link.
#   HOT         Its speed matters. Other code gets -O1, which builds sooner.
#   RESTRICTED  It runs in the host, in a signal handler or on the guest's thread
#               pointer, where the C++ runtime and the stack canary are not ours.
#   TEST        It is not optimised at all, since tests mostly wait.
#   SEPARATE    Each file is compiled alone. Otherwise they form one unit, so
#               that the headers are parsed once, and no two files may define
#               the same name, even in an unnamed namespace.
#
# A folder may include what it lists, and what those may. check_includes.cmake
# fails the build on any other include.

set(INVIVO_RULES ${PROJECT_BINARY_DIR}/allowed_includes.txt)
file(WRITE ${INVIVO_RULES} "")
add_custom_target(invivo_check_includes
  COMMAND ${CMAKE_COMMAND} -DRULES=${INVIVO_RULES}
          -P ${CMAKE_CURRENT_LIST_DIR}/check_includes.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)

# Parsing these takes longer than most of our files. A folder gets the largest set
# that it may include, at its own level of optimisation, as Clang 22 demands.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
function(invivo_precompile name level)
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt)
  target_compile_options(${name} PRIVATE ${level})
  target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <deque>
    <filesystem> <functional> <map> <memory> <optional> <set> <span> <sstream>
    <string> <variant> <vector> <fmt/format.h> <gsl/util> <tl/expected.hpp> ${ARGN})
endfunction()
set(tools_headers <capture/image/image.h> <tools/model/summary.h>
  <tools/protocol/worker_tasks.h> <typesys/support/json.h>)
invivo_precompile(invivo_precompiled -O1)
invivo_precompile(invivo_precompiled_hot "")
invivo_precompile(invivo_precompiled_tools -O1 ${tools_headers})
invivo_precompile(invivo_precompiled_tools_hot "" ${tools_headers})
if(BUILD_TESTING)
  invivo_precompile(invivo_precompiled_tests -O0 <test/support/catch.h>
    <test/support/workspace.h>)
endif()

function(invivo_target_of folder result)
  string(REPLACE "/" "_" name invivo_${folder})
  set(${result} ${name} PARENT_SCOPE)
endfunction()

# For the files that are installed under `destination`.
function(invivo_place target name destination)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
  add_dependencies(${target} invivo_check_includes)
  install(TARGETS ${target} ${ARGN} DESTINATION ${destination})
endfunction()

function(invivo_folder)
  cmake_parse_arguments(PARSE_ARGV 0 own "HOT;OBJECT;RESTRICTED;SEPARATE;TEST"
    "COMMAND;HELPER;MODULE;PROGRAM;SHARED" "HEADERS;LINKS;USES")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.S)
  set(scope PUBLIC)
  invivo_target_of(${folder} target)
  if(own_COMMAND OR own_HELPER)
    set(target ${own_COMMAND} ${own_HELPER})
    add_executable(${target} ${sources})
    if(own_COMMAND)
      invivo_place(${target} ${target} bin)
    else()
      invivo_place(${target} ${target} ${INVIVO_HELPER_DIR})
    endif()
  elseif(own_PROGRAM)
    set(target ${own_PROGRAM})
    add_executable(${target} ${sources})
  elseif(own_MODULE)
    add_library(${target} MODULE ${sources})
    invivo_place(${target} ${own_MODULE} ${INVIVO_HELPER_DIR})
  elseif(own_SHARED)
    set(scope PRIVATE)
    add_library(${target} SHARED ${sources})
    invivo_place(${target} ${own_SHARED} lib EXPORT ${own_SHARED})
  elseif(own_OBJECT)
    add_library(${target} OBJECT ${sources})
  elseif(sources)
    add_library(${target} STATIC ${sources})
  else()
    set(scope INTERFACE)
    add_library(${target} INTERFACE)
  endif()
  set(target ${target} PARENT_SCOPE)

  set(allowed ${folder})
  foreach(other IN LISTS own_USES own_HEADERS)
    get_property(theirs GLOBAL PROPERTY invivo_allowed_${other})
    if(NOT theirs)
      message(FATAL_ERROR "${folder} may not use ${other}, which does not come "
        "before it in the top CMakeLists.txt; move what they share up")
    endif()
    list(APPEND allowed ${theirs})
    if(other IN_LIST own_USES)
      invivo_target_of(${other} library)
      list(APPEND own_LINKS ${library})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_property(GLOBAL PROPERTY invivo_allowed_${folder} ${allowed})
  list(JOIN allowed " " rule)
  file(APPEND ${INVIVO_RULES} "${rule}\n")
  if(own_MODULE)
    target_link_libraries(${target} PRIVATE ${own_LINKS})
  else()
    target_link_libraries(${target} ${scope} ${own_LINKS})
  endif()

  if(sources AND NOT own_SEPARATE AND NOT own_RESTRICTED)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  if(own_RESTRICTED)
    target_compile_options(${target} PRIVATE -fno-stack-protector -fno-builtin
      -U_FORTIFY_SOURCE -fasynchronous-unwind-tables -mfsgsbase
      $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti -fno-threadsafe-statics>)
  elseif(own_TEST AND own_SEPARATE)
    target_compile_options(${target} PRIVATE -O0)
  elseif(sources)
    set(precompiled invivo_precompiled)
    if(own_TEST)
      set(precompiled invivo_precompiled_tests)
    elseif(tools/protocol IN_LIST allowed)
      set(precompiled invivo_precompiled_tools)
    endif()
    if(own_HOT)
      string(APPEND precompiled _hot)
    else()
      target_compile_options(${target} PRIVATE $<IF:$<BOOL:${own_TEST}>,-O0,-O1>)
    endif()
    # -fPIC follows CMake's -fPIE, which would not match the precompiled headers.
    # Sections let a static program drop the parts of a unit that it never calls.
    target_compile_options(${target} PRIVATE -fPIC -ffunction-sections)
    target_compile_definitions(${target} PRIVATE
      $<TARGET_PROPERTY:fmt::fmt,INTERFACE_COMPILE_DEFINITIONS>)
    target_precompile_headers(${target} REUSE_FROM ${precompiled})
  endif()
endfunction()
