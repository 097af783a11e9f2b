#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock,latest cpus=2
#
# The echo and proxy examples.

# shellcheck source=selftests/io/lib/servers.sh
. "$(dirname "$0")/lib/servers.sh"

echo_port=7100 proxy_port=7101 hasty_port=7102 lost_port=7103 unused_port=7104
head -c 1000000 /dev/urandom >data
serve echo "$echo_port"
serve proxy "$proxy_port" 127.0.0.1:$echo_port
proxy=$!
serve proxy "$hasty_port" 127.0.0.1:$echo_port 2
serve proxy "$lost_port" 127.0.0.1:$unused_port 2>errors

# The end of the input reaches echo only if the half-close does.
echoes_data() {
	exchange "$1" <data >echoed && cmp data echoed
}

echoes_line() {
	local line

	echo ping >&3 && read -r -t 120 line <&3 && equal ping "$line"
}

milliseconds() {
	echo $((${EPOCHREALTIME/./} / 1000))
}

# On a slow machine any pause may be too long, so the claim is that none shorter is.
drops_only_the_idle() {
	local end=$((SECONDS + 4)) active_since asked

	active_since=$(milliseconds)
	exec 3<>/dev/tcp/127.0.0.1/"$hasty_port"
	while asked=$(milliseconds) && ((SECONDS < end)) && (echoes_line); do
		active_since=$asked
		sleep 0.2
	done
	timeout 120 cat <&3
	(($? != 124 && $(milliseconds) - active_since >= 2000))
}

survives_a_lost_target() {
	equal "" "$(exchange "$lost_port" </dev/null)" && is_listening "$lost_port" &&
		contains "$(cat errors)" "cannot connect to 127.0.0.1:$unused_port: Connection refused"
}

drains() {
	exec 3<>/dev/tcp/127.0.0.1/"$proxy_port"
	echoes_line && kill -TERM "$proxy" && eventually is_not_listening "$proxy_port" &&
		echoes_line || return
	exec 3>&-
	wait "$proxy"
}

check "echo" echoes_data "$echo_port"
check "echo names an address that is taken" exits 1 "cannot listen on 127.0.0.1:$echo_port" \
	kgmp run "$KGMP_BUILD/examples/echo.kgmp" 127.0.0.1:$echo_port
check "proxy carries both directions and a half-close" echoes_data "$proxy_port"
check "proxy keeps a busy connection and drops an idle one" drops_only_the_idle
check "proxy outlives a target that is down" survives_a_lost_target
check "proxy drains on SIGTERM" drains
finish
