# shellcheck shell=bash
# Completes invivo's commands. The words come from --help, so they cannot differ.
_invivo() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command=("${COMP_WORDS[0]/#\~/$HOME}") words='' help i
  COMPREPLY=()
  # Bash makes a word of the equals sign.
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current != = ]] || current=''
  for ((i = 1; i < COMP_CWORD; i++)); do
    [[ ${COMP_WORDS[i]} == -- ]] || continue
    ((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$current")
    return 0
  done
  if [[ ${command[0]##*/} == invivo ]] && ((COMP_CWORD > 1)); then
    command+=("${COMP_WORDS[1]}")
  fi
  help=$("${command[@]}" --help 2>/dev/null)
  if [[ $current == -* ]]; then
    words=$(sed -n 's/^  \(-[^ ]*\).*/\1/p' <<<"$help" | tr , ' ')
  elif [[ $previous == --* ]]; then
    words=$(awk -v option="$previous" \
      '$1 == option && match($2, /\{.*\}/) { print substr($2, RSTART) }' \
      <<<"$help" | tr '{,}' '   ')
  else
    words=$(sed -n '/^Subcommands:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _invivo invivo invivo-capture invivo-jit-fuzz
