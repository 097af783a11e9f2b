#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock cpus=2 quick=no
#
# The manual's recipes that run tasks, as they are written.

# shellcheck source=selftests/io/lib/servers.sh
. "$(dirname "$0")/../io/lib/servers.sh"

built=$KGMP_BUILD/selftests

sample() {
	"$KGMP_TOP/selftests/manual/sample" "$1"
}

follow() {
	local recipe

	recipe=$(sample "$1") && bash -e -c "$recipe"
}

# serves COMMAND PORT PART CLIENT...: while COMMAND runs, the output of CLIENT holds PART.
serves() {
	local server status=0

	setsid bash -c "$1" &
	server=$!
	eventually is_listening "$2" && exits 0 "${@:3}" || status=1
	kill -KILL -- "-$server"
	wait "$server"
	eventually is_not_listening "$2" && return "$status"
}

mkdir bin
ln -s /usr/bin/env bin/sudo
export PATH=$scratch/bin:$PATH LD_LIBRARY_PATH=$KGMP_BUILD LIBRARY_PATH=$KGMP_BUILD
export CPATH=$KGMP_TOP/uapi:$KGMP_TOP/userlib/host/include
for name in square host checksum; do
	sed -n "\\,^/\\* $name.c \\*/\$,,/^\`\`\`/p" "$KGMP_TOP"/docs/{host,imports}.md | sed '$d' >$name.c
done
check "a host program is built and run" exits 0 "12 squared is 144" follow run-host
unset CPATH
check "a program imports functions" exits 0 cbf43926 follow run-imports

cp "$KGMP_BUILD"/examples/{httpd,dns}.kgmp "$built"/tls/hello_tls.kgmp "$built"/tls/pem/{root.crt,server.*} .
install -m 644 server.crt chain.pem
install -m 600 server.key key.pem
chmod 755 .
mount -t tmpfs -o mode=755 tmpfs /srv && mkdir /srv/www && echo "a page" >/srv/www/index.html || exit
fetch=(curl --silent --show-error --noproxy '*' --cacert root.crt)

check "a service runs as nobody" \
	serves "$(sample serve-as-nobody)" 8080 "a page" "${fetch[@]}" http://127.0.0.1:8080/
check "httpd serves HTTP" \
	serves "$(sample serve-httpd | sed -n 1p)" 8080 "a page" "${fetch[@]}" http://127.0.0.1:8080/
check "and HTTPS" \
	serves "$(sample serve-httpd | sed -n 2p)" 443 "a page" "${fetch[@]}" https://127.0.0.1/
check "also with a key that only root can read" \
	serves "$(sample serve-with-roots-key)" 8443 "a page" "${fetch[@]}" https://127.0.0.1:8443/
check "dns answers dig" serves "$(sample serve-dns)" 5353 "127.0.0.1" follow ask-dns
check "the TLS client reaches the TLS server" serves "kgmp run hello_tls.kgmp" 8443 hello \
	env SSL_CERT_FILE=root.crt kgmp run "$built/manual/samples/fetch_tls.kgmp"
umount /srv
finish
