# shellcheck shell=bash
# Debian's packages that ship their maintainers' drivers: how to build those,
# and what invivo is given in their place.
# shellcheck disable=SC2034 # For the scripts that source this.

# link_program COMPILER NAME SOURCE LIBRARY
link_program() {
  # shellcheck disable=SC2086 # It holds several options.
  "$1" $CFLAGS -I. -Ibuild "$3" -Lbuild -l"$4" -Wl,-rpath,"$PWD/build" -o "$2"
}

# These drivers need the TurboJPEG interface.
build_libjpeg-turbo() { with_cmake -DENABLE_STATIC=OFF; }
build_libpcap() {
  cmake -S . -B build -G Ninja -DDISABLE_{DBUS,RDMA,BLUETOOTH}=ON -DBUILD_WITH_LIBNL=OFF
  cmake --build build --target pcap
  link_program "$CC" filtertest testprogs/filtertest.c pcap
}
build_libarchive() {
  local file
  with_cmake -DENABLE_{TEST,CPIO,CAT,WERROR,OPENSSL,LIBXML2,EXPAT}=OFF -DENABLE_TAR_SHARED=ON
  mkdir archives
  for file in rar.rar rar_compress_normal.rar rar5_compressed.rar zip.zip iso.iso.Z warc.warc \
    gtar_sparse_1_17.tar; do
    uudecode -o "archives/$file" "libarchive/test/test_read_format_$file.uu"
  done
}
build_libsndfile() {
  with_cmake -DBUILD_SHARED_LIBS=ON -DBUILD_TESTING=OFF -DENABLE_{EXTERNAL_LIBS,MPEG}=OFF
  mkdir sounds
  (cd sounds && ../build/make_sine)
}
build_re2() {
  make REBUILD_TABLES=1 re2/{perl_groups,unicode_casefold,unicode_groups}.cc
  cmake -S . -B build -G Ninja -DBUILD_SHARED_LIBS=ON -DRE2_BUILD_TESTING=OFF
  cmake --build build
  link_program "$CXX" testinstall testinstall.cc re2
}
build_libde265() {
  with_cmake -DENABLE_SDL=OFF -DENABLE_ENCODER=OFF
  # Eight frames of 64 by 64 in YUV 4:2:0, whose content is the library's source.
  head -c $((8 * 64 * 96)) libde265/slice.cc |
    x265 --input - --input-res 64x64 --fps 8 --output frames.h265
}

# The reproducers of published bugs, most of which Debian's patches add, are no fair seeds.
remove_reproducers() {
  local backup
  rm -rf contrib/testpngs/crashers
  [[ -d .pc ]] || return 0
  while read -r backup; do
    rm -f "${backup#.pc/*/}"
  done < <(find .pc -type f -size 0 \( -path '*/test*' -o -path '*/result/*' \) ! -name '*.[ch]')
}

# driver NAME SEEDS DICTIONARY SOURCE_OR_OPTION...
driver() { drivers+=("$(printf '%s|' "$1" "$2" "$3")${*:4}"); }

# describe_package NAME: sets the library's files, the command that invivo gets,
# and the drivers. Paths are from the package's top.
describe_package() {
  local name option
  drivers=() options=(-I. -Ibuild)
  case $1 in
  libxml2)
    libraries=(build/libxml2.so) options+=(-Iinclude)
    command='build/xmllint --nonet --memory example/gjobs.xml'
    for name in xml html schema xpath; do
      driver "$name" "seeds/$name/*" "fuzz/$name.dict" "fuzz/$name.c" fuzz/fuzz.c
    done
    driver regexp 'fuzz/static_seed/regexp/*' fuzz/regexp.dict fuzz/{regexp,fuzz}.c
    driver uri 'fuzz/static_seed/uri/*' '' fuzz/{uri,fuzz}.c
    ;;
  expat)
    libraries=(expat/lib/.libs/libexpat.so) options+=(-Iexpat/lib)
    command='make -C expat check'
    for name in parse parsebuffer; do
      for option in UTF-8 UTF-16 ISO-8859-1 US-ASCII UTF-16BE UTF-16LE; do
        driver "$name-$option" 'expat/doc/*.xml' '' "expat/fuzz/xml_${name}_fuzzer.c" \
          -DENCODING_FOR_FUZZING="$option"
      done
    done
    ;;
  libpng1.6)
    libraries=(build/libpng16.so)
    command='build/pngstest --tmpfile t- contrib/pngsuite/ft*.png; build/pngtest pngtest.png'
    driver read 'pngtest.png contrib/pngsuite/*.png contrib/testpngs/*.png' \
      contrib/oss-fuzz/png.dict contrib/oss-fuzz/libpng_read_fuzzer.cc -include stdlib.h
    ;;
  libjpeg-turbo)
    libraries=(build/libturbojpeg.so build/libjpeg.so)
    command='build/cjpeg -outfile o.jpg testimages/testorig.ppm &&
      build/djpeg -outfile o.ppm testimages/testorig.jpg &&
      build/jpegtran -outfile t.jpg testimages/testorig.jpg &&
      build/tjexample testimages/testorig.jpg e.jpg'
    for name in decompress decompress_yuv transform; do
      driver "$name" 'testimages/*.jpg' '' "fuzz/$name.cc"
    done
    for name in compress compress_yuv; do
      driver "$name" 'testimages/*.ppm testimages/*.bmp' '' "fuzz/$name.cc"
    done
    driver cjpeg 'testimages/*.ppm testimages/*.bmp' '' fuzz/cjpeg.cc \
      {cdjpeg,rdbmp,rdgif,rdppm,rdswitch,rdtarga}.c -D{BMP,GIF,PPM,TARGA}_SUPPORTED \
      -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    ;;
  tiff)
    libraries=(libtiff/.libs/libtiff.so) options+=(-Ilibtiff -Iconfig)
    command='make check'
    driver read_rgba 'test/images/*.tif*' '' contrib/oss-fuzz/tiff_read_rgba_fuzzer.cc \
      libtiff/tif_stream.cxx
    ;;
  jansson)
    libraries=(build/lib/libjansson.a) options+=(-Ibuild/include)
    command='ctest --test-dir build'
    driver load_dump 'test/suites/*/*/input' '' test/ossfuzz/json_load_dump_fuzzer.cc
    ;;
  json-c)
    libraries=(build/libjson-c.so)
    command='USE_VALGRIND=0 ctest --test-dir build'
    driver parse 'tests/*.json' fuzz/tokener_parse_ex_fuzzer.dict fuzz/tokener_parse_ex_fuzzer.cc
    ;;
  libpcap)
    libraries=(build/libpcap.so)
    command='./filtertest EN10MB "tcp port 80 and not net 10.0.0.0/8"'
    for name in pcap filter both; do
      driver "$name" 'tests/*.pcap*' '' "testprogs/fuzz/fuzz_$name.c"
    done
    ;;
  libarchive)
    libraries=(build/libarchive/libarchive.so) options+=(-Ilibarchive)
    # shellcheck disable=SC2016 # The host's shell expands it.
    command='for file in archives/*; do build/bin/bsdtar -xOf "$file" >/dev/null; done'
    driver read 'archives/*' '' contrib/oss-fuzz/libarchive_fuzzer.cc
    ;;
  libsndfile)
    libraries=(build/libsndfile.so) options+=(-Iinclude -Ibuild/include)
    command='build/sndfile-convert sounds/sine.wav sine.aiff && build/sndfile-info sine.aiff'
    for name in sndfile sndfile_alt; do
      driver "$name" 'sounds/*' '' "ossfuzz/${name}_fuzzer.cc"
    done
    ;;
  re2)
    libraries=(build/libre2.so) command=./testinstall
    driver re2 '' '' re2/fuzzing/re2_fuzzer.cc
    ;;
  # These two have no driver.
  yajl)
    command='build/reformatter/json_reformat <test/parsing/cases/difficult_json_c_test_case.json &&
      build/example/parse_config <example/sample.config'
    ;;
  libde265) command='build/dec265/dec265 -q frames.h265' ;;
  esac
}

# In the build for the drivers: seeds in the format that they ask for.
make_seeds_libxml2() {
  mkdir -p seed/{xml,html,schema,xpath}
  # shellcheck disable=SC2086 # It holds several options.
  $CC $CFLAGS "${options[@]}" fuzz/{genSeed,fuzz}.c "${libraries[@]}" -o genSeed
  ./genSeed xml 'example/*.xml' 'doc/examples/test*.xml'
  ./genSeed html 'doc/examples/*.html'
  mv seed seeds
}
