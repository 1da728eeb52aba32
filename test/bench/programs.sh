# shellcheck shell=bash
# Builds each library's driver for every fuzzer, and captures it for invivo.
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=test/bench/libraries.sh
source "$here/libraries.sh"

work=$cache/bench
export AFL_QUIET=1 INVIVO_CACHE=$work/code
asan=(clang "-fsanitize=address,fuzzer-no-link")
libraries=(-lm -lz -llzma)

# link OUTPUT OBJECTS COMPILER_AND_FILES...
link() { "${@:3}" -O2 -g "$2"/*.o "${libraries[@]}" -o "$1"; }

# What does not depend on invivo is kept from one run to the next.
build_peers() {
  local name=$1 at=$work/$1 driver=$here/$1_driver.c
  [[ ! $at/counter -nt $driver ]] || return 0
  echo "Building $name for the other fuzzers" >&2
  rm -rf "$at"
  mkdir -p "$at"/{seeds,fixed,draws}
  configure "$name" "$at/source"
  describe_library "$name" "$at/source"
  cp "$seed" "$at/seeds"
  printf %032d 0 >"$at/draws/first"

  compile "$at/asan.o" "${asan[@]}"
  link "$at/driver" "$at/asan.o" clang -fsanitize=address,fuzzer "$driver"
  compile "$at/afl.o" env AFL_USE_ASAN=1 afl-clang-fast
  link "$at/forking" "$at/afl.o" env AFL_USE_ASAN=1 afl-clang-fast "$driver" \
    "$here/fork_server_main.c"
  link "$at/persistent" "$at/afl.o" env AFL_USE_ASAN=1 afl-clang-fast -fsanitize=fuzzer "$driver"
  compile "$at/cmplog.o" env AFL_LLVM_CMPLOG=1 afl-clang-fast
  link "$at/cmplog" "$at/cmplog.o" env AFL_LLVM_CMPLOG=1 afl-clang-fast -fsanitize=fuzzer "$driver"
  compile "$at/counter.o" clang -fprofile-instr-generate -fcoverage-mapping
  link "$at/counter" "$at/counter.o" clang -fprofile-instr-generate "$driver" \
    "$here/host_main.c"
}

# A corpus that stays the same, and a driver that draws from it.
build_fixed_driver() {
  local name=$1 at=$work/$1
  [[ ! -e $at/fixed-driver ]] || return 0
  "$at/driver" -runs=20000 -seed=1 -max_len="$(max_length "$name")" -detect_leaks=0 \
    -artifact_prefix="$at/" "$at/fixed" "$at/seeds" 2>"$at/fixed.log"
  link "$at/fixed-driver" "$at/asan.o" clang -fsanitize=address,fuzzer \
    "$here/fixed_set.c" "$(renamed_driver "$name" "${asan[@]}")"
}

# The limit: the library with no checks and no coverage.
build_plain_host() {
  local name=$1 at=$work/$1
  [[ ! -e $at/plain-host ]] || return 0
  compile "$at/plain.o" clang
  link "$at/plain-host" "$at/plain.o" clang "$here/${name}_driver.c" "$here/host_main.c"
}

# renamed_driver NAME COMPILER...: prints the path of its object.
renamed_driver() {
  "${@:2}" -O2 -g -DLLVMFuzzerTestOneInput=drive -c "$here/$1_driver.c" -o "$work/$1/drive.o"
  echo "$work/$1/drive.o"
}

max_length() {
  local length
  length=$(cat "$work/$1"/seeds/* | wc -c)
  echo $((length > 4096 ? length : 4096))
}

# The driver is the point, so that every fuzzer does the same work.
capture_driver() {
  local name=$1 at=$work/$1
  link "$at/host" "$at/invivo.o" invivo-cc "${flags[@]}" "$here/${name}_driver.c" "$here/host_main.c"
  invivo-capture -o "$at/image.ivi" --point LLVMFuzzerTestOneInput -- "$at/host" "$at/seeds"
}

capture_fixed_driver() {
  local name=$1 at=$work/$1
  link "$at/fixed-host" "$at/invivo.o" invivo-cc "$here"/{fixed_set,host_main}.c \
    "$(renamed_driver "$name" invivo-cc "${flags[@]}")"
  FIXED_SET=$at/fixed invivo-capture -o "$at/fixed.ivi" --point LLVMFuzzerTestOneInput \
    -- "$at/fixed-host" "$at/draws"
}

# A real host, with invivo's defaults, for the time that a campaign takes to start.
capture_xmllint() {
  local at=$work/libxml2
  describe_library libxml2 "$at/source"
  link "$at/xmllint" "$at/invivo.o" invivo-cc "${flags[@]}" "$at/source/xmllint.c"
  invivo-capture -o "$at/xmllint.ivi" --point xmlReadMemory -- \
    "$at/xmllint" --nonet --memory "$seed" >/dev/null 2>&1
}

capture_empty() {
  local size
  invivo-cc -O2 "$here/empty_main.c" -o "$work/empty"
  for size in 1 1024; do
    invivo-capture -o "$work/empty$size.ivi" --point empty -- "$work/empty" "$size" 2>/dev/null
  done
}
