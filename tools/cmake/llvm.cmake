# Chooses the LLVM to build on. It is read before project(), as its Clang, which
# the product needs anyway, is also the default for building it.

# The first two get the whole test suite.
set(INVIVO_LLVM_VERSIONS 19 22 21 20 18)
list(TRANSFORM INVIVO_LLVM_VERSIONS PREPEND /usr/lib/llvm- OUTPUT_VARIABLE places)
find_path(INVIVO_LLVM include/clang/AST/Decl.h NO_DEFAULT_PATH
  PATHS ${CMAKE_PREFIX_PATH} ${places} ENV CONDA_PREFIX /usr/local /usr
  DOC "The prefix of LLVM and Clang, with their headers")
if(NOT EXISTS ${INVIVO_LLVM}/include/clang/AST/Decl.h)
  message(FATAL_ERROR "invivo needs LLVM and Clang 18 to 22 with their headers; "
    "install them, as tools/dev build does, or name their prefix with -DINVIVO_LLVM")
endif()
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_C_COMPILER clang PATHS ${INVIVO_LLVM}/bin NO_DEFAULT_PATH)
  find_program(CMAKE_CXX_COMPILER clang++ PATHS ${INVIVO_LLVM}/bin NO_DEFAULT_PATH)
endif()

macro(invivo_find_llvm)
  # Looked up each time, so that a build folder can change its LLVM.
  unset(LLVM_DIR CACHE)
  find_package(LLVM REQUIRED CONFIG PATHS ${INVIVO_LLVM} NO_DEFAULT_PATH)
  if(NOT LLVM_VERSION_MAJOR IN_LIST INVIVO_LLVM_VERSIONS)
    message(FATAL_ERROR "${INVIVO_LLVM} has LLVM ${LLVM_VERSION_MAJOR}, and invivo "
      "needs 18 to 22; name the prefix of one with -DINVIVO_LLVM")
  endif()
  find_program(INVIVO_CLANG clang PATHS ${LLVM_TOOLS_BINARY_DIR}
               NO_DEFAULT_PATH NO_CACHE REQUIRED)
  set(INVIVO_CLANG_RESOURCES ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR})
  file(GLOB LIBFUZZER_ARCHIVE
    ${INVIVO_CLANG_RESOURCES}/lib/linux/libclang_rt.fuzzer_no_main-x86_64.a
    ${INVIVO_CLANG_RESOURCES}/lib/x86_64-*/libclang_rt.fuzzer_no_main.a)
  if(NOT LIBFUZZER_ARCHIVE)
    message(FATAL_ERROR "${INVIVO_CLANG_RESOURCES} has no libFuzzer; install "
      "compiler-rt, which Debian calls libclang-rt-${LLVM_VERSION_MAJOR}-dev")
  endif()
  list(GET LIBFUZZER_ARCHIVE 0 LIBFUZZER_ARCHIVE)

  # Only these folders: beside them, libc++'s packages put a cxxabi.h and an
  # unwind.h that would hide the system's.
  set(llvm_headers ${PROJECT_BINARY_DIR}/llvm_headers)
  file(MAKE_DIRECTORY ${llvm_headers})
  foreach(folder clang clang-c llvm llvm-c)
    file(CREATE_LINK ${LLVM_INCLUDE_DIR}/${folder} ${llvm_headers}/${folder} SYMBOLIC)
  endforeach()
  # Nearly all of them read this one. Its copy is new after a change of LLVM, so
  # the files that use LLVM are built again, and no others.
  configure_file(${LLVM_INCLUDE_DIR}/llvm/Config/llvm-config.h
                 ${llvm_headers}/chosen/llvm/Config/llvm-config.h COPYONLY)
  include_directories(SYSTEM ${llvm_headers}/chosen ${llvm_headers})
endmacro()
