# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the TLS tests share. They run in $scratch, beside a copy of the certificates.

# shellcheck source=selftests/io/lib/servers.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../io/lib/servers.sh"

built=$KGMP_BUILD/selftests/tls
cp -r "$built"/pem/* .
# Below the ephemeral range. On the host, each run starts somewhere else.
port=$((10000 + $$ % 1000 * 20))

# program NAME ARGUMENT...: as tasks in a guest, and natively on the host.
program() {
	if [[ $KGMP_KERNEL == host ]]; then
		exec "$built/tasks/$1.native" "${@:2}"
	fi
	exec kgmp run "$built/tasks/$1.kgmp" "${@:2}"
}

run() {
	(program "$@")
}

# Only Debian's kernels have modules, and the guest cannot load them on demand.
kernel_has_modules() {
	[[ $KGMP_KERNEL == stock || $KGMP_KERNEL == latest ]]
}

load_kernel_tls() {
	kernel_has_modules || return 0
	/sbin/modprobe -d "$built/kernels/$KGMP_KERNEL/root" -C /dev/null -a tls gcm ghash chacha20poly1305 \
		chacha20 poly1305 2>/dev/null
	[[ -e /proc/net/tls_stat ]]
}

unload_kernel_tls() {
	[[ ! -e /proc/net/tls_stat ]] || /sbin/rmmod tls
}

# start COMMAND...: a server that is to listen on a new $port, for which PORT stands.
start() {
	port=$((port + 1))
	"${@//PORT/$port}" >>server.log 2>&1 &
	eventually is_listening $port
}

# The three clients. Each prints the body of /file.
by_curl() {
	curl -sS --cacert root.crt "$@" "https://localhost:$port/file"
}

by_s_client() {
	printf 'GET /file HTTP/1.0\r\n\r\n' |
		openssl s_client -quiet -verify_quiet -verify_return_error -CAfile root.crt "$@" \
			-connect "127.0.0.1:$port" | tail -n +3
	return "${PIPESTATUS[1]}"
}

by_task() {
	run peer fetch "127.0.0.1:$port" | tail -n +4
	return "${PIPESTATUS[0]}"
}

# whole CLIENT ARGUMENT...: it gets all of the file, and finds nothing wrong with the stream's end.
whole() {
	"$@" >fetched && cmp file fetched
}

s_server() {
	exec stdbuf -oL openssl s_server -accept "127.0.0.1:$port" -cert server.crt -key server.key \
		-cert_chain middle.crt "$@"
}
