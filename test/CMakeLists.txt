find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
include(Catch)

foreach(folder support unit commands/building commands/capturing
        commands/inputs commands/findings commands/campaigns commands)
  add_subdirectory(${folder})
endforeach()

# Tests and scripts build these themselves. This is for the warnings and for
# clang-tidy, which see each as its correct twin.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS
  programs/*.c programs/*.cpp bench/*.c subjects/*.c ../tools/demo/*.c)
add_library(invivo_programs OBJECT EXCLUDE_FROM_ALL ${programs})
target_include_directories(invivo_programs PRIVATE programs
  programs/continuation/runs programs/replay/runtime
  ../jit/waypoints/include ../tools/libinvivo/include)
target_compile_options(invivo_programs PRIVATE -O0 -UNDEBUG)
# clang-tidy is of another version, and has no sanitizer headers of its own.
set(borrowed ${CMAKE_CURRENT_BINARY_DIR}/borrowed)
file(MAKE_DIRECTORY ${borrowed})
file(CREATE_LINK ${INVIVO_CLANG_RESOURCES}/include/sanitizer
     ${borrowed}/sanitizer SYMBOLIC)
target_include_directories(invivo_programs SYSTEM PRIVATE ${borrowed})
