#compdef invivo invivo-capture invivo-jit-fuzz
# The words come from --help, so they cannot differ.
local end=${words[(i)--]}
if ((end < CURRENT)); then
  shift end words
  ((CURRENT -= end))
  _normal
  return
fi
local -a command=(${~words[1]}) help found
[[ ${words[1]:t} == invivo ]] && ((CURRENT > 2)) && command+=(${words[2]})
help=(${(f)"$($command --help 2>/dev/null)"})
local option=${words[CURRENT - 1]}
compset -P 1 '--*=' && option=${IPREFIX%=}
if [[ $PREFIX == -* ]]; then
  found=(${(s: :)${${${${(M)help:#  -*}#  }%% *}//,/ }})
elif [[ $option == --* ]]; then
  found=(${(s:,:)${${${(M)help:#  $option *\{*\}*}#*\{}%%\}*}})
elif ((${help[(I)Subcommands:]})); then
  found=(${${${(M)help[${help[(i)Subcommands:]},${help[(i)Example:]}]:#  [a-z]*}#  }%% *})
fi
if (($#found)); then compadd -a found; else _files; fi
