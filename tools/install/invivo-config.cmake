# For find_package(invivo): the library invivo::invivo, and invivo_fuzz_test.
include("${CMAKE_CURRENT_LIST_DIR}/invivo-targets.cmake")

# The function keeps these policies, whatever the project's are.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)

# invivo_fuzz_test(TEST [OPTION...]) adds the test TEST.fuzz, which captures TEST
# and fuzzes it, with the options of `invivo run`. It fails on a finding. Call it
# in the folder that adds TEST.
function(invivo_fuzz_test test)
  if(NOT TEST "${test}")
    message(FATAL_ERROR "invivo_fuzz_test: this folder has no test '${test}'; "
                        "call it after add_test, in the same CMakeLists.txt")
  endif()
  get_filename_component(
    invivo "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin/invivo" ABSOLUTE)
  string(REGEX REPLACE "[^A-Za-z0-9_.+-]" "_" name "${test}")
  set(output "${CMAKE_CURRENT_BINARY_DIR}/invivo-out/${name}")
  # Only CTest knows the test's command, folder, environment and fixtures. It
  # runs in a folder of its own, to leave the outer run's logs alone.
  set(inner "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/invivo/${name}")
  file(WRITE "${inner}/CTestTestfile.cmake"
       "subdirs([==[${CMAKE_CURRENT_BINARY_DIR}]==])\n")
  string(REGEX REPLACE "([][^$.*+?|()\\])" "\\\\\\1" pattern "${test}")
  add_test(NAME "${test}.fuzz"
    COMMAND "${invivo}" run -o "${output}" ${ARGN} --
            "${CMAKE_CTEST_COMMAND}" --test-dir "${inner}" -R "^${pattern}$"
            -C "$<IF:$<BOOL:$<CONFIG>>,$<CONFIG>,None>" --output-on-failure)
  # The test runs again within it, and the two may write the same files.
  set_tests_properties("${test}.fuzz" PROPERTIES LABELS fuzz DEPENDS "${test}")
  if(NOT "${CMAKE_C_COMPILER} ${CMAKE_C_COMPILER_ARG1} ${CMAKE_CXX_COMPILER} ${CMAKE_CXX_COMPILER_ARG1}"
     MATCHES "invivo-c(c|\\+\\+) ")
    message(STATUS "${test}.fuzz is disabled; to run it, configure a build with "
                   "CC=invivo-cc CXX=invivo-c++")
    set_tests_properties("${test}.fuzz" PROPERTIES DISABLED ON)
  endif()
endfunction()

cmake_policy(POP)
