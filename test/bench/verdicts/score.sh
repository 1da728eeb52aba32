# shellcheck shell=bash
# Sets the judge's verdicts against the truth.
labels=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/labels.txt

# is_fixed INPUT FUNCTION: whether the unchanged library is free of that crash.
is_fixed() {
  local replay
  replay=$(timeout -s KILL 120 invivo replay --json clean.ivi "$1" 2>/dev/null) || true
  jq -e --arg function "$2" '.replays[0] | .point and
    ((.finding // .doubtful) | .function != $function and .kind != "leak")' <<<"$replay" &>/dev/null
}

# label_of LIBRARY FUNCTION POINT ID: the first line of labels.txt that matches.
label_of() {
  local library label function point
  while read -r library label function point _; do
    # shellcheck disable=SC2053 # They are patterns.
    if [[ $library == "$1" && ($2 == $function || $4 == "$function") && $3 == $point ]]; then
      echo "$label" && return
    fi
  done <"$labels"
  echo unlabelled
}

# script_status FOLDER [PROJECT]: what its reproduce/run exits with, or "none".
script_status() {
  [[ -x $1/reproduce/run ]] || { echo none && return; }
  local status=0
  PROJECT=${2-} timeout -s KILL 300 "$1/reproduce/run" &>"$1/../../${1##*/}${2:+.fixed}.log" || status=$?
  echo "$status"
}

# list_crashes LIBRARY VARIANT OUT: a line for each crash, with its library, ID,
# function, point, verdict and label, and its script's status before and after
# the fix.
list_crashes() {
  local id function point verdict input label before after fixed
  fixed=$(jq -r '.source_root | sub("/planted"; "/clean")' "$3/schedule.json")
  jq -r '(.findings + .doubtful)[] | [.id, .function, .point,
    (if .reason == null then "finding" elif .reason | test("invented object") then "invented"
     else .rule // "doubtful" end), .input] | @tsv' "$3/summary.json" |
    while IFS=$'\t' read -r id function point verdict input; do
      before=- after=-
      if [[ $verdict == invented ]]; then
        label=violation
      elif [[ $2 == planted ]] && is_fixed "$3/$input" "$function"; then
        label=planted
      else
        label=$(label_of "$1" "$function" "$point" "$id")
      fi
      [[ $verdict != finding ]] || before=$(script_status "$3/${input%/*}")
      [[ $before$label != 1planted ]] || after=$(script_status "$3/${input%/*}" "$fixed")
      printf '%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n' \
        "$1" "$id" "$function" "$point" "$verdict" "$label" "$before" "$after"
    done
}

# print_row TITLE: of those lines. A bug goes by its function, so that listing it
# several times gains nothing.
print_row() {
  awk -F'\t' -v title="$1" '
    function share(part, whole) {
      return sprintf("%d of %d (%d%%)", part, whole, whole ? 100 * part / whole + 0.5 : 0)
    }
    $6 == "unlabelled" || seen[$1, $2, $5 == "finding", $6 == "violation"]++ { next }
    $5 == "finding" { ++findings; fails += $7 == 1; fixed += $8 != "-"; passes += $8 == "0" }
    $6 == "violation" { ++violations; if ($5 == "finding") wrong[$1, $3]; next }
    { ++crashes; bugs[$1, $3]; if ($5 == "finding") found[$1, $3] }
    END {
      printf "| %s | %d | %d | %s | %s | %s | %s |\n", title, crashes, violations,
        share(length(found), length(found) + length(wrong)), share(length(found), length(bugs)),
        share(fails, findings), share(passes, fixed)
    }'
}
