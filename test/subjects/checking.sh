# shellcheck shell=bash
# What the checks on real libraries share.
# shellcheck source=test/subjects/recipes.sh
source "$(dirname "${BASH_SOURCE[0]}")/recipes.sh"

export CC=invivo-cc CXX=invivo-c++ CFLAGS="-O2 -g" CXXFLAGS="-O2 -g"
failures=0

expect() {
  local what=$1
  if "${@:2}" >/dev/null; then
    echo "ok: $what"
  else
    echo "FAILED: $what"
    failures=$((failures + 1))
  fi
}

exits_with() {
  local status=0
  "${@:2}" || status=$?
  ((status == $1))
}

# prepare NAME FOLDER
prepare() {
  build "$1" "$2"
  [[ -z $(declare -F "build_tests_$1") ]] || (cd "$2" && "build_tests_$1") >>"$2.log" 2>&1
}

# run_suite NAME FOLDER LOG [WRAPPER...]: prints the milliseconds that it took.
run_suite() {
  local start status=0
  describe_suite "$1"
  start=$(date +%s%3N)
  (cd "$2/$within" && timeout -s KILL 900 "${@:4}" "${suite[@]}") >"$3" 2>&1 ||
    status=$?
  echo "exit status $status" >>"$3"
  echo $(($(date +%s%3N) - start))
}

verdicts() {
  grep -aoE '^(PASS|X?FAIL|SKIP|Success|FAILURE): .*|Test +#.*(Passed|Failed)|(passed|failed) .*|^\[ ?(OK|FAIL) ?\].*|^exit status.*' "$1" |
    sort
}
