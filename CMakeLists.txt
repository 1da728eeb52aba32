cmake_minimum_required(VERSION 3.22)

include(tools/cmake/llvm.cmake)
project(invivo VERSION 0.1.0 LANGUAGES C CXX ASM)

include(CTest)
include(GNUInstallDirs)

option(INVIVO_WERROR "Treat compiler warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Otherwise a built program's search path ends in a colon, which means the
# current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${INVIVO_WERROR}>:-Werror>)
# With no time in a precompiled header, ccache can keep what is built on it. Newer
# versions of libstdc++ ask for loops to be unrolled that Clang cannot unroll.
add_compile_options(
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp -Wno-pass-failed>")

invivo_find_llvm()
find_package(Microsoft.GSL REQUIRED)
find_package(CLI11 REQUIRED)
find_package(cereal REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tl-expected REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Threads REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(ZLIB_LIBRARY z REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(SECCOMP_LIBRARY seccomp REQUIRED)
find_library(MINIZIP_LIBRARY minizip REQUIRED)

# Each program then depends only on the shared libraries that it calls.
add_link_options(LINKER:--as-needed)

# Commands find their helpers by this relative path, built or installed.
set(INVIVO_HELPER_DIR lib/invivo)
set(INVIVO_HELPER_OUTPUT ${PROJECT_BINARY_DIR}/${INVIVO_HELPER_DIR})

# For programs that load a snapshot: an address where no host has its program,
# even with randomisation off. It is above a fixed-address one and below the shadow.
set(INVIVO_GUEST_FRIENDLY_LAYOUT -fuse-ld=bfd
  LINKER:-Ttext-segment=0x38000000,--section-start=.invivo_gate=0x3f000000)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(INVIVO_VERSION="${PROJECT_VERSION}")
include(tools/cmake/folders.cmake)

# A folder may use only those before it.
set(folders
  typesys/support/llvm_versions typesys/support typesys/types typesys/inputs
  typesys/bitcode typesys/constraints typesys/inference typesys/synthesis

  capture/image capture/image/queries capture/objects capture/pass
  capture/pass/version_check capture/runtime
  capture/collector/process capture/collector/code capture/collector/activity
  capture/collector/files capture/collector/calls capture/collector

  jit/waypoints/include/invivo jit/code jit/passes jit/waypoints/domains
  jit/waypoints jit/compiler jit/linker

  sandbox/guest sandbox/memory sandbox/kernel/process sandbox/kernel/files
  sandbox/kernel/network sandbox/kernel sandbox/checks sandbox/checks/libc
  sandbox/loading sandbox/diagnosis sandbox/coverage sandbox/waypoints
  sandbox/search sandbox/fuzzer sandbox sandbox/synthesis

  tools/model/options tools/model tools/model/formats tools/protocol
  tools/session tools/triage/identity tools/triage/judge tools/triage
  tools/worker/fuzzing tools/worker/observing tools/worker/inspection tools/worker tools/target
  tools/engine/store tools/engine/planning tools/engine/workers
  tools/engine/new_code tools/engine/reports tools/engine/reproducers
  tools/engine/jobs/campaign
  tools/engine/jobs/merge tools/engine/jobs tools/engine
  tools/libinvivo/include/invivo tools/libinvivo
  tools/commands/wrapper tools/commands/cc tools/commands/cxx
  tools/commands/console tools/commands/lsp tools/commands/capture
  tools/commands/jit_fuzz tools/commands/invivo tools/install)
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
