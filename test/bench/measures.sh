# shellcheck shell=bash
# Each measure_KIND takes a library and a round, and prints lines "NAME VALUE".
# shellcheck source=test/bench/programs.sh
source "$(dirname "${BASH_SOURCE[0]}")/programs.sh"

seconds=${INVIVO_SECONDS:-5}
long_seconds=${INVIVO_LONG_SECONDS:-60}
limit=(timeout -s KILL $((seconds + long_seconds + 300)))
# No stacks of allocations, no search for uses after return, and a small quarantine.
tuned=ASAN_OPTIONS=malloc_context_size=0:detect_leaks=0:detect_stack_use_after_return=0
tuned+=:quarantine_size_mb=10:symbolize=0

# timed COMMAND...: sets wall, cpu and megabytes. Its output goes to $run.
timed() {
  local user system kilobytes
  rm -rf "$run"
  mkdir -p "$run/out"
  /usr/bin/time -q -o "$run/time" -f '%e %U %S %M' "${limit[@]}" "$@" \
    >"$run/stdout" 2>"$run/log" || {
    echo "Failed: $*; see $run/log" >&2
    exit 255
  }
  read -r wall user system kilobytes <"$run/time"
  cpu=$(calculate "$user + $system") megabytes=$((kilobytes / 1024))
}

calculate() { awk "BEGIN { print $1 }"; }

# Each takes seconds, a length limit and what to fuzz, and also sets executions.
fuzz_invivo() {
  timed invivo-jit-fuzz "${@:3}" --time "$1" --max-len "$2" --seed "$round" --until return \
    -o "$run/out" --json
  executions=$(jq .executions "$run/stdout") wall=$(jq .seconds "$run/stdout")
}
fuzz_driver() {
  timed "${@:4}" -max_total_time="$1" -max_len="$2" -seed="$round" -detect_leaks=0 \
    -print_final_stats=1 -artifact_prefix="$run/" "$run/out" "$3"
  executions=$(awk '/^stat::number_of_executed_units/ { print $2 }' "$run/log")
}
fuzz_afl() {
  timed env AFL_NO_UI=1 AFL_SKIP_CPUFREQ=1 AFL_NO_AFFINITY=1 AFL_FAST_CAL=1 \
    AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 afl-fuzz -V "$1" -G "$2" -s "$round" \
    -i "$at/seeds" -o "$run/out" "${@:3}"
}

measure_rates() {
  fuzz_invivo "$seconds" "$length" "$at/image.ivi"
  echo "rate $(calculate "$executions / $wall")"
  echo "memory $megabytes"
  fuzz_driver "$seconds" "$length" "$at/seeds" "$at/driver"
  echo "driver_rate $(calculate "$executions / $wall")"
  echo "driver_memory $megabytes"
  fuzz_afl "$seconds" "$length" -- "$at/forking"
  echo "afl_rate $(rate_of_afl)"
  fuzz_afl "$seconds" "$length" -- "$at/persistent"
  echo "persistent_rate $(rate_of_afl)"
}

rate_of_afl() { awk '/^execs_per_sec/ { print $3 }' "$run/out/default/fuzzer_stats"; }

# Sets times: how often the unchecked host has to run the fixed inputs to take that many seconds.
# It is timed for that.
repeat_for() {
  for ((times = 10; ; times *= 2)); do
    timed "$at/plain-host" "$at/fixed" "$times"
    [[ $(calculate "($cpu < 0.1)") == 1 ]] || break
  done
  times=$(calculate "int($times * $1 / $cpu) + 1")
  timed "$at/plain-host" "$at/fixed" "$times"
}

measure_fixed() {
  local idle times files=("$at"/fixed/*)
  # What a campaign spends around its executions: starting, and writing reports.
  fuzz_invivo 0.001 32 "$at/fixed.ivi"
  idle=$cpu
  fuzz_invivo "$seconds" 32 "$at/fixed.ivi"
  echo "cpu $(calculate "($cpu - $idle) / $executions * 1e6")"
  fuzz_driver "$seconds" 32 "$at/draws" env "$tuned" FIXED_SET="$at/fixed" "$at/fixed-driver"
  echo "driver_cpu $(calculate "$cpu / $executions * 1e6")"
  repeat_for 0.5
  echo "plain_cpu $(calculate "$cpu / $times / ${#files[@]} * 1e6")"
}

# count_lines FOLDER: that its inputs reach, by llvm-cov.
count_lines() {
  LLVM_PROFILE_FILE=$run/raw "${limit[@]}" "$at/counter" "$1" 2>/dev/null
  llvm-profdata merge "$run/raw" -o "$run/profile"
  llvm-cov export --summary-only --instr-profile "$run/profile" "$at/counter" |
    jq '.data[0].totals.lines.covered'
}

# Prints the seconds that it takes.
time_compile() {
  local start=$EPOCHREALTIME
  compile "$@"
  calculate "$EPOCHREALTIME - $start"
}

measure_host() {
  local times own=0 plain=0
  describe_library "$name" "$at/source"
  echo "build $(time_compile "$at/timed.o" invivo-cc)"
  link "$at/timed-host" "$at/timed.o" invivo-cc "$here/${name}_driver.c" "$here/host_main.c"
  echo "clang_build $(time_compile "$at/timed.o" clang)"
  repeat_for 0.2
  # In turns, as the machine's speed drifts by more than the difference.
  for _ in 1 2 3; do
    timed "$at/timed-host" "$at/fixed" "$times"
    own+=+$cpu
    timed "$at/plain-host" "$at/fixed" "$times"
    plain+=+$cpu
  done
  echo "run $(calculate "$own")"
  echo "clang_run $(calculate "$plain")"
}

# A capture's snapshots and its tracing cost the same in any long run. What the
# runtime adds is in the difference between two.
measure_capture() {
  local times short capture=(invivo-capture -o "$at/timed.ivi" --point LLVMFuzzerTestOneInput --)
  repeat_for 3
  echo "plain_wall $wall"
  timed "${capture[@]}" "$at/host" "$at/fixed" "$times"
  short=$wall
  timed "${capture[@]}" "$at/host" "$at/fixed" $((2 * times))
  echo "captured_wall $(calculate "$wall - $short")"
}

# The seconds until a campaign on xmllint has made its first execution.
time_first_execution() {
  local start=$EPOCHREALTIME
  rm -rf "$run"
  INVIVO_CACHE=$at/start-code "${limit[@]}" invivo-jit-fuzz "$at/xmllint.ivi" --time 0.001 \
    -o "$run" >/dev/null 2>&1 &
  # A campaign writes its summary once it has executed something.
  until [[ -e $run/summary.json ]] || ! kill -0 $! 2>/dev/null; do sleep 0.02; done
  calculate "$EPOCHREALTIME - $start"
  wait $!
}

measure_start() {
  describe_library "$name" "$at/source"
  echo "asan_build $(time_compile "$at/timed.o" "${asan[@]}")"
  rm -rf "$at/start-code"
  echo "cold $(time_first_execution)"
  echo "warm $(time_first_execution)"
}

measure_empty() {
  local size
  for size in 1 1024; do
    fuzz_invivo 2 8 "$work/empty$size.ivi"
    echo "empty$size $(calculate "$wall / $executions * 1e6")"
  done
}

# measure KIND LIBRARY ROUND: adds to the results.
measure() {
  local name=$2 round=$3 at=$work/$2 run=$work/run-$2-$3 length values
  local wall cpu megabytes executions
  length=$(max_length "$name")
  values=$("measure_$1")
  rm -rf "$run"
  awk -v key="$name $round" '{ print key, $0 }' <<<"$values" >>"$work/results"
  echo "Round $round, $name: ${values//$'\n'/, }" >&2
}
