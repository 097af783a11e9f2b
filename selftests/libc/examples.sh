#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock cpus=2
#
# Every example gives the same output as tasks and built with --native.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=selftests/libc/lib/compare.sh
. "$(dirname "$0")/lib/compare.sh"
natives=$KGMP_BUILD/selftests/libc/examples
port=7400
backend=7401

# serve PORT COMMAND...: starts it, sets $server, and waits until it accepts.
serve() {
	"${@:2}" &
	server=$!
	until (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; do
		kill -0 "$server" || return
		sleep 0.1
	done
}

stop() {
	kill "$1"
	wait "$1"
	echo "status $?"
}

# ask LINES TEXT: sends TEXT to the server, and prints that many lines of its answer.
ask() {
	local fd

	exec {fd}<>"/dev/tcp/127.0.0.1/$port"
	printf '%b' "$2" >&"$fd"
	timeout 60 head -n "$1" <&"$fd"
	exec {fd}>&-
}

# Each of these takes the command that runs its example.

try_echo() {
	serve "$port" "$@" "127.0.0.1:$port" || return
	ask 2 'one\ntwo\n'
	stop "$server"
}

try_httpd() {
	serve "$port" "$@" "127.0.0.1:$port" /usr/share/common-licenses || return
	curl -si "http://127.0.0.1:$port/"{GPL-3,missing,BSD} | grep -v '^Date:'
	stop "$server"
}

try_dns() {
	printf '192.0.2.1 one\n2001:db8::1 one\n' >"$scratch/hosts"
	serve "$port" "$@" "127.0.0.1:$port" "$scratch/hosts" || return
	until [[ $(ss -Hlun "sport = :$port") ]]; do
		kill -0 "$server" || return
	done
	dig -r -p "$port" @127.0.0.1 +short +timeout=30 one one AAAA -x 192.0.2.1
	stop "$server"
}

try_kv() {
	serve "$port" "$@" "127.0.0.1:$port" || return
	ask 8 'PING\r\nSET n 41\r\nINCR n\r\nGET n\r\nDEL n\r\nGET n\r\nNONSENSE\r\n'
	stop "$server"
}

try_proxy() {
	local target

	serve "$backend" "$natives/echo" "127.0.0.1:$backend" || return
	target=$server
	serve "$port" "$@" "127.0.0.1:$port" "127.0.0.1:$backend" || return
	ask 2 'there\nand back\n'
	stop "$server"
	stop "$target"
}

try_sieve() {
	"$@" 300
}

# Its progress goes to stderr, by the clock.
try_offload() {
	"$@" 20000 2>/dev/null
}

# An emulator takes minutes over 8,192 threads, so build.mk has run the native one on the host.
# After the counts, the output is about the Ps.
try_wordcount() {
	if [[ $1 == "$natives"/* ]]; then
		cat "$KGMP_BUILD/selftests/libc/wordcount.out"
	else
		"$@" /usr/share/common-licenses/GPL-3
	fi | sed -n 1p
	return "${PIPESTATUS[0]}"
}

declare -A least_lines=([dns]=4 [echo]=3 [httpd]=700 [kv]=9 [proxy]=4 [sieve]=62 [offload]=1 [wordcount]=1)

for native in "$natives"/*; do
	name=${native##*/}
	as_tasks=("$KGMP_BUILD/examples/$name")
	[[ -e examples/$name/host.c ]] || as_tasks=(kgmp run "$KGMP_BUILD/examples/$name.kgmp")
	check "$name" same_output "${least_lines[$name]}" "try_$name" "$native" -- \
		"try_$name" "${as_tasks[@]}"
done
finish
