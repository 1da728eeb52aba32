# shellcheck shell=bash
# Fetches, builds and captures real libraries, unmodified, outside the checkout.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/invivo-subjects
# shellcheck disable=SC2034 # For the scripts that source this.
subjects=(libexif cjson bzip2 expat libxml2 libpng1.6 libjpeg-turbo libgsm libass
  htslib tinyxml2)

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
build_bzip2() {
  make -j"$(nproc)" CC="$CC" CFLAGS="$CFLAGS" bzip2
}
build_libxml2() {
  cmake -S . -B build -G Ninja -DLIBXML2_WITH_{PYTHON,TESTS,HTTP,FTP}=OFF
  cmake --build build --target xmllint
  echo ls >commands
}
build_libpng1.6() {
  cmake -S . -B build -G Ninja -DPNG_STATIC=OFF
  cmake --build build --target pngstest
}
build_libjpeg-turbo() {
  cmake -S . -B build -G Ninja -DENABLE_STATIC=OFF -DWITH_TURBOJPEG=OFF
  cmake --build build --target djpeg
}
build_libgsm() {
  make CC="$CC" CCFLAGS="-c $CFLAGS -DNeedFunctionPrototypes=1"
}
build_libass() {
  ./configure --disable-static --enable-profile
  make -j"$(nproc)"
  cat >line.ass <<'END'
[Script Info]
ScriptType: v4.00+

[V4+ Styles]
Format: Name, Fontname, Fontsize
Style: Default,DejaVu Sans,20

[Events]
Format: Layer, Start, End, Style, Text
Dialogue: 0,0:00:00.00,0:00:05.00,Default,{\b1}One line
END
}
build_htslib() {
  autoreconf -i
  ./configure --disable-libcurl --disable-gcs --disable-s3 --with-external-htscodecs
  make -j"$(nproc)" test/test_view
}
build_tinyxml2() {
  cmake -S . -B build -G Ninja
  cmake --build build --target xmltest
}
build_openssl() {
  ./Configure no-shared
  make build_generated
  make -j"$(nproc)" test/punycode_test
}

with_cmake() {
  cmake -S . -B build -G Ninja "$@"
  cmake --build build
}
with_autotools() {
  autoreconf -fi
  ./configure "$@"
  make -j"$(nproc)"
}
build_pugixml() {
  with_cmake
  $CXX -Isrc docs/samples/xpath_select.cpp build/libpugixml.a -o xpath_select
}
build_libconfig() { with_autotools --disable-doc --disable-examples --disable-static; }
build_jansson() { with_cmake -DJANSSON_BUILD_DOCS=OFF; }
build_json-c() { with_cmake -DDISABLE_WERROR=ON -DBUILD_STATIC_LIBS=OFF; }
build_libyaml() { with_cmake; }
build_yajl() { with_cmake; }
build_cmark() { with_cmake -DCMARK_STATIC=OFF; }
build_tiff() { with_autotools --disable-static --disable-docs --disable-contrib --disable-cxx; }
build_unrtf() { with_autotools; }
build_libonig() {
  with_cmake -DBUILD_TEST=OFF
  $CC -Isrc -Ibuild sample/names.c -Lbuild -lonig -Wl,-rpath,"$PWD/build" -o names
}
build_giflib() { make -j"$(nproc)" CC="$CC" OFLAGS="$CFLAGS" libgif.so gif2rgb; }
build_libtasn1-6() {
  ./configure --disable-doc --disable-static --disable-gcc-warnings
  make -j"$(nproc)" -C lib
  make -j"$(nproc)" -C src
}
build_libplist() { with_autotools --without-cython --disable-static; }
build_mxml() {
  ./configure
  make -j"$(nproc)" libmxml.a testmxml.o
  $CC testmxml.o libmxml.a -o testmxml
}
build_utf8proc() {
  with_cmake -DBUILD_SHARED_LIBS=ON
  $CC test/{misc,tests}.c -Lbuild -lutf8proc -Wl,-rpath,"$PWD/build" -o misc
}
build_http-parser() { $CC -O2 -g -I. http_parser.c contrib/url_parser.c -o url_parser; }
build_lz4() {
  cmake -S build/cmake -B made -G Ninja -DLZ4_BUILD_LEGACY_LZ4C=OFF
  cmake --build made
  made/lz4 -BD -B4 lib/README.md README.lz4
}
build_uriparser() { with_cmake -DURIPARSER_BUILD_{DOCS,TESTS,WCHAR_T}=OFF; }
build_libytnef() {
  rm -r test-data/ytnef-oob-*
  mkdir -p m4
  with_autotools --disable-static
}
build_jbigkit() {
  make -C libjbig CC="$CC" CFLAGS="$CFLAGS" libjbig.so
  $CC -Ilibjbig pbmtools/jbgtopbm.c -Llibjbig -ljbig -Wl,-rpath,"$PWD/libjbig" -o jbgtopbm
}
build_libzip() {
  with_cmake -DBUILD_{REGRESS,EXAMPLES,DOC}=OFF -DENABLE_{GNUTLS,MBEDTLS,OPENSSL,BZIP2,LZMA}=OFF
}
build_libdatrie() {
  ./configure --disable-static --disable-doxygen-doc
  make -j"$(nproc)" -C datrie
  make -C tests test_iterator
}
build_libdmtx() {
  $CC -O2 -g -fPIC -shared dmtx.c -lm -o libdmtx.so
  $CC -I. test/simple_test/simple_test.c -L. -ldmtx -lm -o simple_test
}
build_discount() {
  CC="$CC -Wno-incompatible-function-pointer-types" ./configure.sh --shared
  make -j"$(nproc)" markdown
}
build_gumbo-parser() {
  $CC -O2 -g -fPIC -shared src/*.c -o libgumbo.so
  $CC -Isrc examples/get_title.c -L. -lgumbo -o get_title
  echo '<html><head><title>A &amp; B</title></head><body><p id=a>Text</p></body></html>' >page.html
}
build_zlib() {
  ./configure
  make -j"$(nproc)" minigzipsh
  gzip -k README
}
build_libcaca() {
  autoreconf -fi
  ./configure --disable-{static,doc,csharp,java,cxx,python,ruby,imlib2,cppunit,x11,gl,ncurses,slang}
  make -j"$(nproc)" -C caca libcaca.la
  make -C examples text
}
build_libmspack() {
  # Most of its samples are the reproducers of published bugs.
  mv test/test_files/cabd/normal_2files_2folders.cab .
  rm -r test/test_files
  ./configure --disable-static
  make -j"$(nproc)" libmspack.la examples/cabrip
}
build_speex() {
  with_autotools --disable-static --disable-binaries
  $CC -Iinclude libspeex/testenc.c -Llibspeex/.libs -lspeex -lm -Wl,-rpath,"$PWD/libspeex/.libs" -o testenc
}
build_yaml-cpp() { with_cmake -DYAML_CPP_BUILD_TESTS=OFF -DYAML_CPP_BUILD_CONTRIB=OFF; }
build_libjsoncpp() {
  cmake -S . -B build -G Ninja -DJSONCPP_WITH_EXAMPLE=ON -DJSONCPP_WITH_TESTS=OFF
  cmake --build build --target readFromStream
}
build_rapidjson() { $CXX -O2 -g -w -Iinclude example/pretty/pretty.cpp -o pretty; }
build_muparser() {
  cmake -S . -B build -G Ninja -DENABLE_OPENMP=OFF
  cmake --build build --target example1
  printf 'a = 3\nsin(a) * 2 + max(b, 4) ^ 2\nquit\n' >formulas
}
build_tinyobjloader() { $CXX -O2 -g loader_example.cc -o loader_example; }

# Each runs after the library's own recipe, and builds its tests without running them.
build_tests_libexif() {
  make -j"$(nproc)"
  make -j"$(nproc)" check TESTS=
}
build_tests_pugixml() { with_cmake -DPUGIXML_BUILD_TESTS=ON; }
build_tests_cjson() { cmake --build build; }
build_tests_libjpeg-turbo() { cmake --build build; }
build_tests_tiff() { make -j"$(nproc)" check TESTS=; }
build_tests_expat() {
  local file
  cd expat || return
  # Debian's patches add the reproducers of published bugs, which are no fair seeds.
  for file in runtests.c minicheck.c minicheck.h; do
    cp "$(sed "s|.*|../.pc/&/expat/tests/$file|" ../.pc/applied-patches |
      xargs ls -U 2>/dev/null | head -1)" tests/
  done
  ./configure --without-docbook --without-examples
  make -j"$(nproc)"
  make -j"$(nproc)" check TESTS=
}
build_tests_htslib() {
  # shellcheck disable=SC2016 # make expands these.
  make -j"$(nproc)" --eval '.SECONDEXPANSION:' \
    --eval 'tests: all $$(BUILT_TEST_PROGRAMS) $$(BUILT_THRASH_PROGRAMS)' tests
}

# Brings back CVE-2022-3602, which was fixed before Debian's version.
weaken_punycode() {
  sed -i 's/written_out >= max_out/written_out > max_out/' crypto/punycode.c
}

# build NAME FOLDER [CHANGE]: a fresh build, without the Debian patch of that name or
# after that function has run.
build() {
  local name=$1 folder=$2 change=${3:-}
  fetch "$name"
  echo "Building $name with $CC" >&2
  rm -rf "$folder"
  mkdir -p "$(dirname "$folder")"
  cp -a "$cache/source/$name" "$folder"
  case $change in
  *.patch) patch -s -d "$folder" -R -p1 <"$folder/debian/patches/$change" ;;
  ?*) (cd "$folder" && "$change") ;;
  esac
  (cd "$folder" && "build_$name") >"$folder.log" 2>&1 || {
    echo "The build failed; see $folder.log" >&2
    return 1
  }
}

# describe_host NAME[:USE]: sets the folder to run in, the point, and the library's own
# program with its arguments. `piped` names a file to pipe into it, and `varying`
# is a sed script for what differs in its output between any two real runs.
# shellcheck disable=SC2034 # For the scripts that source this.
describe_host() {
  within=. piped=/dev/null varying=
  case $1 in
  libexif)
    point=exif_data_load_data
    host=(test/test-parse test/testdata/canon_makernote_variant_1.jpg)
    ;;
  cjson) within=build/tests point=cJSON_ParseWithLengthOpts host=(./parse_examples) ;;
  bzip2) point=BZ2_bzReadOpen host=(./bzip2 -dc sample3.bz2) ;;
  expat)
    within=expat point=XML_Parse host=(xmlwf/xmlwf -d . doc/xmlwf.xml)
    ;;
  libxml2) point=xmlReadMemory host=(build/xmllint --nonet --memory example/gjobs.xml) ;;
  libxml2:pattern)
    point=xmlPatterncompile
    host=(build/xmllint --stream --pattern //doc doc/examples/test1.xml)
    ;;
  libxml2:shell)
    point=xmlShell host=(build/xmllint --shell doc/examples/test1.xml) piped=commands
    ;;
  libpng1.6)
    point=png_image_begin_read_from_memory
    host=(build/pngstest --tmpfile t- contrib/pngsuite/ftbbn3p08.png)
    ;;
  libjpeg-turbo)
    point=jpeg_mem_src host=(build/djpeg -memsrc -outfile o.ppm testimages/testorig.jpg)
    ;;
  libgsm) point=gsm_encode host=(bin/toast -c) piped=README ;;
  libass)
    point=ass_read_file host=(profile/profile line.ass 0 1 1)
    varying='s/\[0x[0-9a-f]+\]/[address]/'
    ;;
  htslib)
    point=hts_open_format
    host=(test/test_view -C -t test/ce.fa -p o.cram "test/ce#5b.sam")
    ;;
  # Its third case is the reproducer of that bug.
  openssl) point=ossl_punycode_decode host=(test/punycode_test -test 1) ;;
  yajl) point=yajl_tree_parse host=(build/example/parse_config) piped=example/sample.config ;;
  jansson)
    point=json_load_file
    host=(build/bin/json_process test/suites/valid/complex-array)
    ;;
  json-c) point=json_tokener_parse_ex host=(build/apps/json_parse tests/valid_nested.json) ;;
  libyaml) point=yaml_parser_set_input_file host=(build/run-loader examples/anchors.yaml) ;;
  cmark) point=cmark_parser_feed host=(build/src/cmark why-cmark-and-not-x.md) ;;
  libconfig) within=tests point=config_read_file host=(./libconfig_tests) ;;
  libonig) point=onig_new host=(./names) ;;
  giflib) point=DGifOpenFileName host=(./gif2rgb -1 -o o.rgb pic/treescap.gif) ;;
  libtasn1-6)
    point=asn1_der_decoding
    host=(src/asn1Decoding tests/pkix.asn tests/TestIndef2.p12 PKIX1.pkcs-12-PFX)
    ;;
  lz4) point=LZ4F_decompress host=(made/lz4 -dc README.lz4) ;;
  libplist) point=plist_from_bin host=(tools/plistutil -i test/data/order.bplist) ;;
  mxml) point=mxmlLoadFile host=(./testmxml test.xml) ;;
  utf8proc) point=utf8proc_map host=(./misc) ;;
  http-parser)
    point=http_parser_parse_url host=(./url_parser get 'http://user@example.org:80/a?b#c')
    ;;
  pugixml) within=docs/samples point=xml_document::load_file host=(../../xpath_select) ;;
  uriparser) point=uriParseSingleUriA host=(build/uriparse 'http://user@example.org:80/a/b?c=d#e') ;;
  libytnef) point=TNEFParseFile host=(ytnefprint/ytnefprint test-data/one-file.tnef) ;;
  jbigkit) point=jbg_dec_in host=(./jbgtopbm examples/xvlogo.jbg o.pbm) ;;
  libzip) point=zip_open host=(build/src/ziptool regress/testdeflated.zip stat 0 cat 0) ;;
  libdatrie) point=trie_store host=(tests/test_iterator) ;;
  libdmtx) point=dmtxEncodeDataMatrix host=(./simple_test) ;;
  discount) point=mkd_in host=(./markdown README) ;;
  gumbo-parser) point=gumbo_parse_with_options host=(./get_title page.html) ;;
  zlib) point=gzread host=(./minigzipsh -d -c README.gz) ;;
  libcaca) point=caca_import_canvas_from_memory host=(examples/text) ;;
  libmspack) point=main host=(examples/cabrip normal_2files_2folders.cab) ;;
  speex) point=speex_encode host=(./testenc TODO o.raw o.bits) ;;
  yaml-cpp) point=YAML::Load host=(build/util/parse .travis.yml) ;;
  libjsoncpp)
    point=Json::parseFromStream
    host=(build/bin/readFromStream example/readFromStream/withComment.json)
    ;;
  rapidjson) point=main host=(./pretty) piped=bin/data/webapp.json ;;
  muparser) point=ParserBase::SetExpr host=(build/example1) piped=formulas ;;
  tinyobjloader) point=LoadObj host=(./loader_example models/cube.obj) ;;
  tinyxml2:file) point=XMLDocument::LoadFile host=(build/xmltest resources/utf8test.xml) ;;
  tinyxml2)
    point=XMLDocument::LoadFile host=(build/xmltest)
    varying='s/[0-9.]+ milli-seconds/some time/'
    ;;
  esac
}

# describe_suite NAME: sets the folder to run in, and the command of its test suite.
# shellcheck disable=SC2034 # For the scripts that source this.
describe_suite() {
  within=. suite=(ctest --test-dir build)
  case $1 in
  json-c) suite=(env USE_VALGRIND=0 ctest --test-dir build) ;;
  libconfig) suite=(make test) ;;
  libexif | htslib | tiff | unrtf | bzip2) suite=(make check) ;;
  expat) within=expat suite=(make check) ;;
  pugixml) suite=(build/pugixml-check) ;;
  yajl) within=test/parsing suite=(sh run_tests.sh ../../build/test/parsing/yajl_test) ;;
  esac
}

# with_host FOLDER COMMAND...: gives the command the host that was last described.
with_host() {
  # shellcheck disable=SC2002 # A pipe, not a file.
  (cd "$1/$within" && cat "$piped" | LD_LIBRARY_PATH=$PWD:$PWD/lib \
    "${@:2}" -- "${host[@]}")
}

# capture FOLDER IMAGE CALLS: at its point.
capture() {
  with_host "$1" invivo-capture -o "$2" --calls "$3" --point "$point"
}
