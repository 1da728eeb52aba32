# shellcheck shell=bash
# Builds and runs real servers and clients. Source recipes.sh first.

build_dnsmasq() { make -j"$(nproc)" CC="$CC" CFLAGS="$CFLAGS" LDFLAGS="${LDFLAGS:-}"; }
build_lighttpd() {
  cmake -S . -B build -G Ninja -DWITH_PCRE2=OFF -DWITH_ZLIB=OFF
  cmake --build build --target lighttpd mod_dirlisting
}
build_mosquitto() {
  local without=(WITH_{TLS,TLS_PSK,CJSON,DOCS,WEBSOCKETS,SRV,ADNS}'=no')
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

# describe_server NAME: in the build's folder, writes the files that it needs, and sets
# `host` and `client`. `helper` is another server, which has to run during the capture.
# shellcheck disable=SC2034 # For the scripts that source this.
describe_server() {
  local port=${PORT:-18000} tools=${TOOLS:-$PWD/..}
  helper=() client=
  case $1 in
  dnsmasq)
    describe_name_server "$((port + 1))"
    host=(src/dnsmasq -k -C /dev/null --pid-file= --no-resolv --no-hosts -p "$port"
      --server "127.0.0.1#$((port + 1))" --cache-rr ANY --host-record 'own.test,192.0.2.7')
    local ask="$tools/c-ares/build/bin/adig -s 127.0.0.1 -U $port -T $port"
    client="$ask own.test; $ask -t MX a.test; $ask -t SRV _s._tcp.a.test; $ask www.a.test"
    ;;
  c-ares)
    describe_name_server "$port"
    host=(build/bin/adig -s 127.0.0.1 -U "$port" -T "$port" -t ANY a.test www.a.test)
    ;;
  lighttpd)
    mkdir -p site/folder
    seq 300 >site/index.html
    echo text >site/folder/a.txt
    cat >site.conf <<END
server.document-root = "$PWD/site"
server.port = $port
server.bind = "127.0.0.1"
index-file.names = ("index.html")
dir-listing.activate = "enable"
END
    host=(build/build/lighttpd -D -f site.conf -m build/build)
    local at=http://127.0.0.1:$port
    client="curl -s --noproxy '*' -o /dev/null -o /dev/null $at/ $at/folder/ \
      --next --noproxy '*' -o /dev/null -r 5-20 $at/index.html \
      --next --noproxy '*' -o /dev/null -d a=1 $at/folder/a.txt"
    ;;
  mosquitto)
    host=(src/mosquitto -p "$port")
    local at="-h 127.0.0.1 -p $port"
    client="export LD_LIBRARY_PATH=$tools/mosquitto/lib; cd $tools/mosquitto/client
      ./mosquitto_pub $at -V 5 -t a/b -m hello -q 1 -r --will-topic w --will-payload bye \
        -D will user-property k v -D will content-type text -D publish content-type text
      ./mosquitto_sub $at -t 'a/#' -q 2 -C 1"
    ;;
  openssl)
    [[ -e key.pem ]] || apps/openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
      -nodes -config apps/openssl.cnf -subj /CN=localhost -keyout key.pem -out cert.pem 2>/dev/null
    host=(apps/openssl s_server -accept "127.0.0.1:$port" -key key.pem -cert cert.pem -www)
    client="curl -sk --noproxy '*' -o /dev/null https://127.0.0.1:$port/
      curl -sk --noproxy '*' -o /dev/null --tls-max 1.2 https://127.0.0.1:$port/"
    ;;
  htslib) host=(test/test_view -@2 test/range.bam) ;;
  esac
}

# shellcheck disable=SC2034 # As above.
describe_name_server() {
  helper=("$tools/dnsmasq/src/dnsmasq" -k -C /dev/null --pid-file= --no-resolv --no-hosts
    --listen-address 127.0.0.1 --bind-interfaces -p "$1" --local-ttl 60
    --host-record 'a.test,192.0.2.1,2001:db8::1' --cname 'www.a.test,a.test'
    --mx-host 'a.test,mail.a.test,10' --txt-record 'a.test,some text'
    --srv-host '_s._tcp.a.test,a.test,80,1,2')
}
