#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kgmp dump and SIGQUIT.

# shellcheck source=selftests/observe/common.bash
. "$(dirname "$0")/common.bash"

proxy_source=examples/proxy/proxy.c
work_source=selftests/observe/tasks/work.c

# line_of TEXT FILE
line_of() {
	echo "$2:$(grep -nF -m1 "$1" "$2" | cut -d: -f1)"
}

listens() {
	[[ $(ss -Hltn "sport = $1") ]]
}

# For each waiting group of a dump: its size, its reason, and its innermost line in FILE.
waits() {
	awk -v file="$1" '/^task / { size = $3 == "and" ? $4 + 1 : 1; sub(/.*\[/, ""); sub(/( 0x| held |[],]).*/, "")
			why = /^runn/ ? "" : $0; line = "nowhere"; group++ }
		/^    / && line == "nowhere" && index($3, file) == 1 { line = $3 }
		why { lines[group] = size " " why " " line }
		END { for (i = 1; i <= group; i++) if (i in lines) print lines[i] }'
}

# The one host call is that of the library's task for kgmp_notify().
names_every_wait() {
	local dump=$scratch/dump

	kgmp dump "$proxy" >"$dump" || return
	cat "$dump"
	waits "$proxy_source" <"$dump" | awk '$2 == "read" { n += $1 } END { exit n < 20 }' &&
		! waits "$proxy_source" <"$dump" | cut -d' ' -f2- | grep -vxFf "$scratch/expected"
}

runs_past() {
	(($(counter run) > $1))
}

# dumps COUNT DUMP: of "park COUNT".
dumps() {
	equal "1 sleep $(line_of 'the first' "$work_source")" "$(waits "$work_source" <"$2" | head -n 1)" &&
		contains "$(waits "$work_source" <"$2")" "$1 chan recv $(line_of 'in line' "$work_source")"
}

all_parked() {
	grep -q 'idleprocs=2 ' "$debugfs/sched"
}

cat >"$scratch/expected" <<END
read $(line_of '= kgmp_forward(' "$proxy_source")
write $(line_of '= kgmp_forward(' "$proxy_source")
accept $(line_of 'accept(listener' "$proxy_source")
chan recv $(line_of 'kgmp_recv(signals' "$proxy_source")
scope $(line_of 'kgmp_scope_wait(' "$proxy_source")
host call nowhere
END
kgmp run "$KGMP_BUILD/examples/echo.kgmp" 127.0.0.1:7001 &
echo=$!
kgmp run "$KGMP_BUILD/examples/proxy.kgmp" 127.0.0.1:7000 127.0.0.1:7001 3600 &
proxy=$!
eventually listens 7001 && eventually listens 7000
# Ten idle connections, and a busy one.
for _ in {1..11}; do
	exec {connection}<>/dev/tcp/127.0.0.1/7000
	echo hello >&"$connection"
	read -r -u "$connection"
done
while echo ping && read -r; do :; done <&"$connection" 1>&0 &
client=$!
eventually runs_past $(($(counter run) + 100))
for round in {1..5}; do
	check "the proxy under load, dump $round" names_every_wait
done
check "the load runs on" eventually runs_past $(($(counter run) + 100))
check "a dump needs the capability" exits 1 CAP_SYS_PTRACE \
	setpriv --bounding-set=-sys_ptrace kgmp dump "$proxy"
kill "$client"
kill -KILL "$proxy" "$echo"
wait 2>/dev/null

check "a process without a runtime" exits 1 "process $$ has no runtime" kgmp dump $$
check "no such process" exits 1 "there is no process $proxy" kgmp dump "$proxy"
check "not a pid" exits 1 "'1x' is not a process id" kgmp dump 1x

park 5
eventually all_parked
kill -QUIT "$parker"
wait "$parker"
check "SIGQUIT ends kgmp run with 2" equal 2 $?
check "after it has printed the stacks" dumps 5 "$scratch/parker"

park 1000000
eventually all_parked
kgmp dump "$parker" >"$scratch/million"
check "a million tasks are one group, after the longest wait" dumps 1000000 "$scratch/million"
check "and they run on" unpark
finish
