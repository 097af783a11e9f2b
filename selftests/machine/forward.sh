#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: quick=no
#
# The README's echo server can be tried from this machine, and from nowhere else.

. "$(dirname "$0")/../lib/tap.sh"

cd "$KGMP_TOP" || exit
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')

echoes() {
	socat -t 60 - "TCP:127.0.0.1:$port" <"$1" &>"$scratch/reply" && cmp -s "$scratch/reply" "$1"
}

comes_up() {
	until echoes README.md; do
		kill -0 "$machine" || { cat "$scratch/log" && return 1; }
		sleep 1
	done
}

# shellcheck disable=SC2016 # These are Markdown's backquotes.
sed -n '\,^/\* echo.c \*/$,,/^```/p' README.md | sed '$d' >"$scratch/echo.c"
head -c 1M /dev/urandom >"$scratch/input"
setsid timeout 300 make -s run FILE="$scratch/echo.c" PORT="$port:7000" \
	&>"$scratch/log" &
machine=$!
check "the server in the guest answers" comes_up
check "a megabyte comes back whole after the sender has finished" echoes "$scratch/input"
check "the port is open on loopback alone" \
	equal "127.0.0.1:$port" "$(ss -Hltn "sport = $port" | awk '{ print $4 }')"
check "a port that is taken is named" \
	exits 125 "127.0.0.1:$port" selftests/vm/run --no-module --forward "$port" -- true
kill -- -"$machine"
wait "$machine"

check "so is a bad one" exits 125 "not '70000'" selftests/vm/run --forward 70000 -- true
finish
