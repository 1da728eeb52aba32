# shellcheck shell=bash
# Builds a package for invivo and for its own drivers, and fuzzes it both ways.
experts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=test/subjects/checking.sh
source "$experts/../../subjects/checking.sh"
# shellcheck source=test/bench/experts/packages.sh
source "$experts/packages.sh"

seconds=${INVIVO_SECONDS:-600}
# shellcheck disable=SC2034 # For the scripts that source this.
read -ra seeds <<<"${INVIVO_SEEDS:-1 2 3}"
sanitize=-fsanitize=address,fuzzer-no-link

# link_driver ENTRY OUTPUT 'COMPILER OPTIONS' LINKER...
link_driver() {
  local words word flags=() objects=()
  read -ra words <<<"${1##*|}"
  for word in "${words[@]}"; do [[ $word =~ \.c(c|xx)?$ ]] || flags+=("$word"); done
  for word in "${words[@]}"; do
    [[ $word =~ \.c(c|xx)?$ ]] || continue
    objects+=("$2-${word##*/}.o")
    # shellcheck disable=SC2086 # It holds several options.
    clang -O2 -g -w $3 "${options[@]}" "${flags[@]}" -c "$word" -o "${objects[-1]}"
  done
  "${@:4}" "${objects[@]}" -Wl,--whole-archive "${libraries[@]}" -Wl,--no-whole-archive \
    -Wl,-rpath,"$PWD/${libraries[0]%/*}" -lstdc++ -lm -o "$2"
}

# build_both NAME FOLDER CHANGE
build_both() {
  local entry
  [[ ! -e $2/built ]] || return 0
  describe_package "$1"
  build "$1" "$2/invivo" "$3"
  [[ $command != make* ]] || (cd "$2/invivo" && "build_tests_$1") >>"$2/invivo.log" 2>&1
  if ((${#drivers[@]} > 0)); then
    # Some builds run what they have made, and fail on its leaks.
    (
      export CC=clang CXX=clang++ CFLAGS="$CFLAGS $sanitize" CXXFLAGS="$CXXFLAGS $sanitize" \
        ASAN_OPTIONS=detect_leaks=0 LD_LIBRARY_PATH=build
      build "$1" "$2/asan" "$3"
      cd "$2/asan" || exit
      [[ -z $(declare -F "make_seeds_$1") ]] || "make_seeds_$1" >>"$2/asan.log" 2>&1
      for entry in "${drivers[@]}"; do
        link_driver "$entry" "$2/fuzz-${entry%%|*}" "$sanitize" clang -fsanitize=address,fuzzer
      done
    )
  fi
  touch "$2/built"
}

# run_invivo NAME FOLDER OUTPUT SEED: leaves its processor time in OUTPUT.time.
run_invivo() {
  describe_package "$1"
  rm -rf "$3" "$3.cache"
  (cd "$2/invivo" && INVIVO_CACHE=${INVIVO_CACHE:-$3.cache} command time -q -f '%U %S' -o "$3.time" \
    timeout -s KILL $((5 * seconds + 600)) invivo run -o "$3" --time "$seconds" --seed "$4" \
    -- sh -c "$command" >"$3.log" 2>&1 </dev/null) || (($? == 1))
  rm -rf "$3.cache"
}

# run_drivers NAME FOLDER OUTPUT SEED SECONDS: they share the time evenly, and each
# starts again after a crash.
run_drivers() {
  local entry name files dictionary end left round
  describe_package "$1"
  rm -rf "$3"
  for entry in "${drivers[@]}"; do
    IFS='|' read -r name files dictionary _ <<<"$entry"
    mkdir -p "$3/$name"/{corpus,crashes,work}
    # shellcheck disable=SC2086 # It holds patterns.
    (cd "$2/asan" && shopt -s nullglob && for file in $files; do
      cp "$file" "$3/$name/corpus/${file//\//-}"
    done)
    end=$((SECONDS + ($5 + ${#drivers[@]} - 1) / ${#drivers[@]})) round=0
    while left=$((end - SECONDS)) && ((left > 0)); do
      (cd "$3/$name/work" && timeout -s KILL $((left + 60)) "$2/fuzz-$name" ../corpus \
        -max_total_time="$left" -seed=$(($4 + 1000 * round)) -timeout=5 \
        -artifact_prefix=../crashes/ ${dictionary:+"-dict=$2/asan/$dictionary"} \
        >/dev/null 2>"../$round.log") && break
      round=$((round + 1))
    done
  done
}

processor_time() { awk '{ printf "%.0f\n", $1 + $2 }' "$1.time"; }
