# shellcheck shell=bash
# Builds and runs real servers and clients. Source recipes.sh first.

build_dnsmasq() { make -j"$(nproc)" CC="$CC" CFLAGS="$CFLAGS"; }
build_lighttpd() {
  cmake -S . -B build -G Ninja -DWITH_PCRE2=OFF -DWITH_ZLIB=OFF
  cmake --build build --target lighttpd mod_dirlisting
}
build_mosquitto() {
  local without=(WITH_{TLS,TLS_PSK,CJSON,DOCS,WEBSOCKETS,SRV,ADNS}=no)
  make -j"$(nproc)" -C src mosquitto CC="$CC" "${without[@]}"
  make -j"$(nproc)" -C lib libmosquitto.so.1 CC="$CC" "${without[@]}"
  make -j"$(nproc)" -C client mosquitto_pub mosquitto_sub CC="$CC" "${without[@]}"
}
build_c-ares() { with_cmake; }
build_openssl_tool() {
  ./Configure no-shared no-tests no-module no-legacy no-engine no-asm no-deprecated \
    no-{aria,camellia,cast,cmp,cms,comp,ct,idea,rc2,rc4,seed,siv,sm2,sm3,sm4,srp,ts,whirlpool}
  make build_generated
  make -j"$(nproc)" apps/openssl
}
