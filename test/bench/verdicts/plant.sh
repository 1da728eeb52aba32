# shellcheck shell=bash
# Puts true bugs into a copy of a library's source.
planted=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/planted.txt

# plant NAME: in that copy's folder. A line of planted.txt has a library, and either
# a file with the lines of its checks to remove, or a Debian patch to reverse.
plant() {
  local library file lines line
  while read -r library file lines; do
    [[ $library == "$1" ]] || continue
    if [[ $file == *.patch ]]; then
      patch -s -R -E -p1 <"debian/patches/$file"
      continue
    fi
    for line in $lines; do sed -i -E "${line}s/\bif *\(/if REMOVED(/" "$file"; done
    sed -i '1i #define REMOVED(...) ((__VA_ARGS__) && 0)\n#line 1' "$file"
  done <"$planted"
}
