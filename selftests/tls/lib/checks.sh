# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Checks that are the same for the kernel's TLS and for the owner's. $1 is "kernel" or "owner".

# shellcheck source=selftests/tls/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

head -c 200000 /dev/urandom >file

# between_tasks WHO SILENT
between_tasks() {
	ulimit -n "$(ulimit -Hn)"
	SSL_CERT_FILE=stranger.crt SSL_CERT_DIR=nowhere exits 0 "all passed" run cases "$@" </dev/null
}

# handled LOG_LINE CLIENT ARGUMENT...: the file arrives whole, and the server has logged the line.
handled() {
	: >server.log
	whole "${@:2}" && contains "$(cat server.log)" "$1"
}

fetched_by_task() {
	whole by_task 2>client.log && contains "$(cat client.log)" "$1"
}

# A client of s_server, at whose terminal somebody types a KeyUpdate and a line.
meets_key_update() {
	local keys

	mkfifo keyboard
	exec {keys}<>keyboard
	port=$((port + 1))
	: >server.log
	s_server -naccept 1 <keyboard >>server.log 2>&1 &
	eventually is_listening $port
	run peer fetch "127.0.0.1:$port" >client.log 2>&1 &
	eventually grep -q "GET /file" server.log
	echo K >&$keys
	eventually grep -q "SSL_do_handshake" server.log
	echo "under the new key" >&$keys
	eventually grep -q "$1" client.log
}

count_descriptors() {
	find "/proc/$1/fd" -mindepth 1 | wc -l
}

has_descriptors() {
	(($(count_descriptors "$1") <= $2))
}

# Beside those of the connections, the relays' thread has two.
lets_go_of_connections() {
	local before

	start program peer serve 127.0.0.1:PORT
	before=$(count_descriptors $!)
	whole by_s_client && eventually has_descriptors $! $((before + 2))
}

sends_all_at_exit() {
	start program peer once 127.0.0.1:PORT
	whole by_s_client && wait $!
}

with_others() {
	start program peer serve 127.0.0.1:PORT
	check "curl, TLS 1.3" handled "304 TLS_AES_256_GCM_SHA384 in the $1" by_curl --tlsv1.3
	check "curl, TLS 1.2" handled "303 TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384 in the $1" \
		by_curl --tls-max 1.2
	check "s_client, TLS 1.3" handled "304 TLS_AES_128_GCM_SHA256 in the $1" \
		by_s_client -ciphersuites TLS_AES_128_GCM_SHA256 -sess_out ticket
	check "s_client, resumed" handled "in the $1" \
		by_s_client -ciphersuites TLS_AES_128_GCM_SHA256 -sess_in ticket
	check "s_client, TLS 1.2" handled "303 TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256 in the $1" \
		by_s_client -tls1_2 -cipher ECDHE-ECDSA-AES128-GCM-SHA256
	check "an exit loses nothing" sends_all_at_exit
	start s_server -WWW
	check "a task, TLS 1.3" fetched_by_task "304 TLS_AES_256_GCM_SHA384 in the $1"
	start s_server -WWW -tls1_2
	check "a task, TLS 1.2" fetched_by_task "303 TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384 in the $1"
}
