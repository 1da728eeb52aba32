# For rattler-build, which tools/dev conda runs. LLVM chooses the version.
context:
  llvm: ${{ env.get("LLVM", default="21") }}

package:
  name: invivo
  version: ${{ env.get("INVIVO_VERSION") }}

source:
  path: ../../..

build:
  string: llvm${{ llvm }}_0
  # Its ELF layout is ours: the sandbox needs these where the linker has put them.
  dynamic_linking:
    binary_relocation: false
  script:
    - >-
      cmake -S . -B conda-build -G Ninja -DBUILD_TESTING=OFF -DINVIVO_LLVM="$PREFIX"
      -DCMAKE_C_COMPILER="$PREFIX/bin/clang" -DCMAKE_CXX_COMPILER="$PREFIX/bin/clang++"
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_INSTALL_RPATH='$ORIGIN;$ORIGIN/..;$ORIGIN/../lib'
    - cmake --build conda-build --parallel "$CPU_COUNT" --target install
    - ln -sf ../../bin/clang "$PREFIX/lib/invivo/clang"

requirements:
  build: [cmake, ninja, help2man]
  host:
    - clangdev ${{ llvm }}.*
    - llvmdev ${{ llvm }}.*
    - compiler-rt ${{ llvm }}.*
    # The exported targets are static, and need its headers for Syscall User Dispatch.
    - sysroot_linux-64 2.34.*
    - cereal
    - cli11
    - cpp-expected
    - fmt
    - libseccomp
    - minizip
    - ms-gsl
    - nlohmann_json
    - tomlplusplus
    - xxhash
    - zlib
    - zstd
    - zstd-static
  run:
    - __glibc >=2.34
    - clangxx ${{ llvm }}.*
    - compiler-rt ${{ llvm }}.*

tests:
  - requirements:
      run: [make]
    files:
      source: [tools/demo]
    script:
      - cd tools/demo
      - make CC=invivo-cc
      - timeout -s KILL 600 invivo run -o out --runs 300000 --seed 1 -- make check || test $? = 1
      - grep heap-use-after-free out/summary.json

about:
  summary: Fuzzes C and C++ libraries without a fuzz driver
