# shellcheck shell=bash
# Fetches, builds and captures real libraries, unmodified, outside the checkout.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/invivo-subjects
# shellcheck disable=SC2034 # For the scripts that source this.
subjects=(libexif cjson expat)

# apt, with a private list of source packages made from the machine's own list.
private_apt() {
  "$1" -o Dir::Etc::sourcelist="$cache/apt/sources.list" \
    -o Dir::Etc::sourceparts=- -o Dir::State::lists="$cache/apt/lists" \
    -o Dir::Cache="$cache/apt/cache" -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

fetch() {
  local name=$1 version
  [[ ! -d $cache/source/$name ]] || return 0
  if [[ ! -d $cache/apt/cache ]]; then
    mkdir -p "$cache/apt/lists/partial"
    # shellcheck disable=SC2016 # apt expands these.
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' \
      'Origin: Debian' | sort -u >"$cache/apt/sources.list"
    private_apt apt-get update -qq
    mkdir -p "$cache/apt/cache/archives/partial"
  fi
  mkdir -p "$cache/source"
  # The newest security revision is not on every mirror.
  for version in $(private_apt apt-cache showsrc "$name" |
    sed -n 's/^Version: //p' | sort -ruV); do
    rm -rf "$cache/download"
    mkdir "$cache/download"
    if (cd "$cache/download" && private_apt apt-get source -qq "$name=$version") \
      >"$cache/fetch.log" 2>&1; then
      echo "Fetched $name $version" >&2
      mv "$cache"/download/*/ "$cache/source/$name"
      return 0
    fi
  done
  echo "Cannot fetch $name; see $cache/fetch.log" >&2
  return 1
}

# Each runs in a copy of the source, with CC and CFLAGS set.
build_libexif() {
  autoreconf -fi
  ./configure --disable-nls --disable-docs
  make -j"$(nproc)" -C libexif
  make -C test test-parse
}
build_cjson() {
  cmake -S . -B build -G Ninja -DENABLE_CUSTOM_COMPILER_FLAGS=OFF \
    -DBUILD_SHARED_AND_STATIC_LIBS=ON
  cmake --build build --target parse_examples cjson-static
}
build_expat() {
  cd expat || return
  ./buildconf.sh
  ./configure --without-docbook --without-tests --without-examples
  make -j"$(nproc)"
}

# build NAME FOLDER [PATCH]: a fresh build, without the Debian patch if one is named.
build() {
  local name=$1 folder=$2 patch=${3:-}
  fetch "$name"
  echo "Building $name with $CC" >&2
  rm -rf "$folder"
  mkdir -p "$(dirname "$folder")"
  cp -a "$cache/source/$name" "$folder"
  [[ -z $patch ]] || patch -s -d "$folder" -R -p1 <"$folder/debian/patches/$patch"
  (cd "$folder" && "build_$name") >"$folder.log" 2>&1 || {
    echo "The build failed; see $folder.log" >&2
    return 1
  }
}

# capture NAME FOLDER IMAGE CALLS [XMLWF_OPTION...]: runs the library's own program.
capture() {
  local name=$1 folder=$2 command=(invivo-capture -o "$3" --calls "$4")
  case $name in
  libexif)
    (cd "$folder" && "${command[@]}" --point exif_data_load_data -- \
      test/test-parse test/testdata/canon_makernote_variant_1.jpg)
    ;;
  cjson)
    (cd "$folder/build/tests" &&
      "${command[@]}" --point cJSON_ParseWithLengthOpts -- ./parse_examples)
    ;;
  expat)
    (cd "$folder/expat" && "${command[@]}" --point XML_Parse -- \
      xmlwf/xmlwf "${@:5}" doc/xmlwf.xml)
    ;;
  esac >/dev/null
}
