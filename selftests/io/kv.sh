#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock,latest cpus=2
#
# The kv example, with Redis's own clients.

# shellcheck source=selftests/io/lib/servers.sh
. "$(dirname "$0")/lib/servers.sh"

port=7120
serve kv "$port"
owner=$!

# replies COMMAND...: one line of replies.
replies() {
	printf '%s\n' "$@" | redis-cli -p "$port" | xargs -d '\n'
}

benchmark() {
	redis-benchmark -p "$port" -q "$@"
}

keeps_any_bytes() {
	head -c 2000000 /dev/urandom >value
	redis-cli -p "$port" -x set big <value && redis-cli -p "$port" get big | cmp - <(cat value && echo)
}

# Far more than the sockets hold, in both directions.
lets_a_client_write_first() {
	exec 3<>/dev/tcp/127.0.0.1/"$port"
	yes "ping $(printf '%060000d' 0)" | head -n 250 >&3
	equal $((250 * 60010)) "$(head -c $((250 * 60010)) <&3 | wc -c)"
}

counts_exactly() {
	benchmark -t set,get,incr -n 1000 && benchmark -t incr -n 8000 -P 16 &&
		equal 9000 "$(replies 'get counter:__rand_int__')"
}

keeps_many_keys() {
	equal 3000 "$(seq -f 'set key%g value' 3000 | exchange "$port" | grep -c OK)" &&
		equal $':3000\r' "$(echo "del $(seq -s ' ' -f key%g 3001)" | exchange "$port")"
}

is_traced() {
	! grep -q 'TracerPid:.0$' /proc/"$owner"/task/*/status
}

# Attaching restarts the one call that each thread is in. A line for each request would show.
makes_no_system_calls() {
	local filter=() requests=1000

	# A private M leaves its ioctl whenever the kernel asks it to, and under strace that is often
	# and slow. So look for the way to a task's system call: KGMP_IOC_WORK returning a host call.
	[[ ${KGMP_SCHEDULER-} != private ]] || filter=(-z -e trace=ioctl -X raw) requests=100
	strace -f "${filter[@]}" -o calls -p "$owner" &
	eventually is_traced && benchmark -t get -n "$requests" && kill $! || return
	wait $!
	((${#filter[@]} == 0)) || sed -i -E '/ 0x[0-9a-f]{4}ba(11,|10,.*= [02]$)/d' calls
	cat calls
	(($(wc -l <calls) < 50))
}

check "PING, SET, GET and DEL" equal "PONG hi OK 1 OK long 1 " \
	"$(replies ping 'PING hi' 'set a 1' 'get a' 'set a long' 'GET a' 'del a b' 'get a')"
check "INCR" equal "1 2 OK -9223372036854775807" \
	"$(replies 'incr n' 'incr n' 'set n -9223372036854775808' 'incr n')"
errors=$(replies 'set n 1x' 'incr n' 'set n 9223372036854775807' 'incr n' pin get)
check "INCR of text" contains "$errors" "ERR value is not an integer"
check "INCR too far" contains "$errors" "ERR increment would overflow"
check "an unknown command" contains "$errors" "ERR unknown command"
check "too few arguments" contains "$errors" "ERR wrong number of arguments"
check "nonsense" equal $'+PONG\r\n-ERR protocol error\r' \
	"$(printf 'ping\r\n*-x\r\nping\r\n' | exchange "$port")"
check "a large binary value" keeps_any_bytes
check "a pipeline that is read only at its end" lets_a_client_write_first
check "many keys" keeps_many_keys
check "redis-benchmark leaves the exact count" counts_exactly
check "requests cost the owner no system call" makes_no_system_calls
finish
