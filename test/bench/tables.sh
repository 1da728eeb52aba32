# shellcheck shell=bash
# Markdown from the lines "LIBRARY ROUND NAME VALUE" of $work/results.
# shellcheck disable=SC2154 # The script that sources this sets names, rounds and work.

# cell LIBRARY FORMAT EXPRESSION: its median and range over the rounds.
cell() {
  awk -v name="$1" -v rounds="$rounds" '
    function max(a, b) { return a > b ? a : b }
    $1 == name { all[$2, $3] = $4; keys[$3] }
    END { for (r = 1; r <= rounds; ++r) { for (k in keys) v[k] = all[r, k]; print '"$3"' } }
  ' "$work/results" | sort -g | awk -v f="$2" '{ v[NR] = $1 } END {
    printf f " (" f "-" f ")", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2, v[1], v[NR] }'
}

# row TITLE FORMAT EXPRESSION: over the values by name, with the geometric mean.
row() {
  local name cells=() expression
  expression=$(sed -E 's/[a-z_]{3,}[0-9]*/v["&"]/g; s/v\["max"\]/max/' <<<"$3")
  for name in "${names[@]}"; do cells+=("$(cell "$name" "$2" "$expression")"); done
  printf '| %s ' "$1" "${cells[@]}"
  printf '%s\n' "${cells[@]}" |
    awk -v f="$2" '{ sum += log($1) } END { printf (NR > 1 ? "| " f " |\n" : "|\n"), exp(sum / NR) }'
}

heading() {
  echo
  printf '| %s ' "$@"
  echo '|'
  printf '|---%.0s' "$@"
  echo '|'
}
