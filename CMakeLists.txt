cmake_minimum_required(VERSION 3.22)

# The product needs Clang 19 to run, so it is also the default for building it.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_C_COMPILER clang-19)
  find_program(CMAKE_CXX_COMPILER clang++-19)
endif()
project(invivo VERSION 0.1.0 LANGUAGES C CXX ASM)

include(CTest)
include(GNUInstallDirs)

option(INVIVO_WERROR "Treat compiler warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Otherwise a built program's search path ends in a colon, which means the
# current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${INVIVO_WERROR}>:-Werror>)

find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_package(Microsoft.GSL REQUIRED)
find_package(CLI11 REQUIRED)
find_package(cereal REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tl-expected REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Threads REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(SECCOMP_LIBRARY seccomp REQUIRED)
find_library(MINIZIP_LIBRARY minizip REQUIRED)
find_program(INVIVO_CLANG clang PATHS ${LLVM_TOOLS_BINARY_DIR}
             NO_DEFAULT_PATH REQUIRED)
find_file(LIBFUZZER_ARCHIVE libclang_rt.fuzzer_no_main-x86_64.a
          PATHS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/lib/linux
          NO_DEFAULT_PATH REQUIRED)

add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
add_library(llvm_library INTERFACE)
target_link_libraries(llvm_library INTERFACE llvm_headers LLVM)

# Commands find their helpers by this relative path, built or installed.
set(INVIVO_HELPER_DIR lib/invivo)
set(INVIVO_HELPER_OUTPUT ${PROJECT_BINARY_DIR}/${INVIVO_HELPER_DIR})

# Declares <room>_headers. Each room gets an include root that holds nothing but
# itself, so including a room that is not among the given ones fails to compile.
function(invivo_room room)
  set(root ${PROJECT_BINARY_DIR}/rooms/${room})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${room} ${root}/${room} SYMBOLIC)
  add_library(${room}_headers INTERFACE)
  target_include_directories(${room}_headers INTERFACE ${root})
  list(TRANSFORM ARGN APPEND _headers)
  target_link_libraries(${room}_headers INTERFACE ${ARGN})
endfunction()

# For code that runs in the host, in a signal handler or on the guest's thread
# pointer, where the C++ runtime and the stack canary are not ours.
function(invivo_restrict target)
  target_compile_options(${target} PRIVATE -fno-stack-protector
    -U_FORTIFY_SOURCE -fasynchronous-unwind-tables
    $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti -fno-threadsafe-statics>)
endfunction()

# Parsing the standard library is a third of the time to build a file.
# Further arguments are other headers that most of the target's files read.
function(invivo_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <filesystem>
    <functional> <map> <memory> <optional> <set> <span> <string> <vector>
    <fmt/core.h> ${ARGN})
  # Without a time in it, ccache can keep what is built on it.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()

invivo_room(typesys)
invivo_room(capture typesys)
invivo_room(jit capture)
# For linked_code.h, which is plain data: the sandbox never links the JIT.
invivo_room(sandbox jit)
invivo_room(tools sandbox)

add_subdirectory(typesys)
add_subdirectory(capture)
add_subdirectory(jit)
add_subdirectory(sandbox)
add_subdirectory(tools)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
