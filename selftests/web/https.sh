#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host,stock schedulers=private
#
# httpd over TLS, with curl. The guest's kernel encrypts, and the host's may.

# shellcheck source=selftests/web/lib/web.sh
. "$(dirname "$0")/lib/web.sh"

[[ $KGMP_KERNEL == host ]] ||
	/sbin/modprobe -d "$KGMP_BUILD/selftests/tls/kernels/$KGMP_KERNEL/root" -a tls gcm ghash || exit
pem=$KGMP_BUILD/selftests/tls/pem
mkdir root
cp "$pem/server.key" "root/la clé.pem"
echo home >root/index.html
seq 1000000 1199999 >root/large
start_httpd --certificate "$pem/server.crt" --key "root/la clé.pem"
url=https://127.0.0.1:$port

fetch() {
	curl --silent --show-error --noproxy '*' --cacert "$pem/root.crt" "$@"
}

# gets_files OPTION...: all on one connection.
gets_files() {
	equal "200 1 200 0 200 0 " "$(fetch "$@" --write-out '%{http_code} %{num_connects} ' \
		"$url/" -o first "$url/large" -o large "$url/" -o last)" &&
		cmp large root/large && cmp last root/index.html
}

# converse REQUESTS: s_client fails unless the server ends the stream with a close_notify.
converse() {
	response=$(printf '%b' "$1" | openssl s_client -quiet -connect "127.0.0.1:$port")
}

pipelines_and_closes() {
	local host='HTTP/1.1\r\nHost: a\r\n'

	converse "GET https://a/ $host\r\nHEAD /large $host\r\nGET / ${host}Content-Length : 5\r\n\r\nhello" &&
		has_statuses "200 200 400"
}

drops_plain_text() {
	! fetch "http://127.0.0.1:$port/"
}

connect '' && silent=$fd
check "TLS 1.3" gets_files --tlsv1.3
check "TLS 1.2, and HTTP/1.0" gets_files --tls-max 1.2 --http1.0 --header 'Connection: keep-alive'
check "a range" equal 1000001 "$(fetch --range 8-15 "$url/large")"
check "pipelining, an https target, and a proper end" pipelines_and_closes
check "the key is not served" equal "403 Forbidden" "$(fetch "$url/la%20cl%C3%A9.pem")"
check "plain text gets no page" drops_plain_text
[[ $KGMP_KERNEL == host ]] || check "the kernel encrypted" grep 'TlsTxSw.*[1-9]' /proc/net/tls_stat
kill "$server"
check "a silent client does not hold up the drain" listen_to "$silent"
check "it ends well" ends_well
check "a key that does not match" exits 1 "cannot serve HTTPS: " \
	"${httpd[@]}" --certificate "$pem/server.crt" --key "$pem/client.key" 127.0.0.1:0
[[ $KGMP_KERNEL == host ]] || /sbin/rmmod tls
finish
