find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
include(Catch)
invivo_room(test tools)

file(GLOB test_sources CONFIGURE_DEPENDS unit/*.cpp commands/*.cpp)
add_executable(invivo-tests
  support/generated_library.cpp support/workspace.cpp ${test_sources})
target_link_libraries(invivo-tests PRIVATE test_headers invivo_core invivo_novelty
  nlohmann_json::nlohmann_json rapidcheck)
if(Catch2_VERSION VERSION_LESS 3)
  target_sources(invivo-tests PRIVATE support/main.cpp)
  # It configures Catch2 before it includes it.
  set_source_files_properties(support/main.cpp PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON)
  target_link_libraries(invivo-tests PRIVATE Catch2::Catch2)
else()
  target_link_libraries(invivo-tests PRIVATE Catch2::Catch2WithMain)
endif()
invivo_precompile(invivo-tests <nlohmann/json.hpp> support/catch.h)
# The tests wait for commands, so optimising them would only slow the build.
target_compile_options(invivo-tests PRIVATE -O0)
target_compile_definitions(invivo-tests PRIVATE
  INVIVO_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  INVIVO_BINARY_DIR="${PROJECT_BINARY_DIR}"
  INVIVO_PROGRAM_PATH="${PROJECT_BINARY_DIR}/bin:${LLVM_TOOLS_BINARY_DIR}")
add_dependencies(invivo-tests
  invivo-cc invivo-c++ invivo-capture invivo-jit-fuzz invivo libinvivo)
catch_discover_tests(invivo-tests)

# Tests and scripts build these themselves. This is for the warnings and for
# clang-tidy, which see each as its correct twin.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS
  programs/*.c programs/*.cpp bench/*.c subjects/*.c ../tools/demo/*.c)
add_library(invivo_programs OBJECT EXCLUDE_FROM_ALL ${programs})
target_include_directories(invivo_programs PRIVATE programs
  ../jit/waypoints/include ../tools/libinvivo/include)
target_compile_options(invivo_programs PRIVATE -O0 -UNDEBUG)
# clang-tidy is of another version, and has no sanitizer headers of its own.
set(borrowed ${CMAKE_CURRENT_BINARY_DIR}/borrowed)
file(MAKE_DIRECTORY ${borrowed})
file(CREATE_LINK ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/sanitizer
     ${borrowed}/sanitizer SYMBOLIC)
target_include_directories(invivo_programs SYSTEM PRIVATE ${borrowed})
