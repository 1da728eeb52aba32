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
