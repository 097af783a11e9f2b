#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock,latest cpus=2
#
# The httpd example, with curl and wrk. The tests of its protocol are in selftests/web.

# shellcheck source=selftests/io/lib/servers.sh
. "$(dirname "$0")/lib/servers.sh"

port=7110 proxy_port=7111
url=http://127.0.0.1:$port
mkdir -p root/sub
echo secret >secret
echo home >root/index.html
echo inner >root/sub/index.html
echo accents >"root/café menu.txt"
: >root/empty
head -c 50000000 /dev/urandom >root/big
ln -s ../secret root/link
ln -s "$scratch" root/up
mkfifo root/fifo
serve httpd "$port" root
serve proxy "$proxy_port" 127.0.0.1:$port

fetch() {
	curl --silent --show-error --path-as-is "$@"
}

# statuses PATH...
statuses() {
	{ fetch --write-out '%{stderr}%{http_code} ' "${@/#/$url}" >bodies; } 2>&1
}

gets_the_big_file() {
	fetch "http://127.0.0.1:$1/big" | cmp - root/big
}

stays_in_its_root() {
	equal "404 404 404 404 403 403 404 400 " "$(statuses /../secret /sub/../../secret \
		/%2e%2e/secret /..%2fsecret /link /up/secret "/$scratch/secret" /index.html%00)" &&
		! grep secret bodies
}

serves_anew() {
	[[ $(fetch "$url/") == changed ]]
}

# wrk runs for a time and not to a count, so a slow machine gets longer.
bears_wrk() {
	local seconds requests

	for seconds in 5 30 150; do
		wrk --threads 1 --connections 1000 --duration "$seconds" --timeout 200 "$url/" >report &&
			cat report && ! grep -q 'Socket errors\|Non-2xx' report || return
		requests=$(awk '/requests in/ { print $1 }' report)
		((requests < 2000)) || return 0
	done
	false
}

check "a 50 MB file" gets_the_big_file "$port"
check "a 50 MB file through proxy" gets_the_big_file "$proxy_port"
check "indexes, escapes and queries" equal $'home\ninner\ninner\naccents' \
	"$(fetch --location "$url/" "$url/sub/" "$url/sub?x" "$url/empty" "$url/caf%C3%A9%20menu.txt?x")"
check "what is no file" equal "404 404 404 400 " "$(statuses /missing /fifo /empty/x /%zz)"
check "no way out of the root" stays_in_its_root
check "keep-alive" equal $'home\n1home\n0' "$(fetch --write-out '%{num_connects}' "$url/" "$url/")"
check "wrk at 1,000 connections" bears_wrk
echo changed >root/index.html
check "a changed file" eventually serves_anew
finish
