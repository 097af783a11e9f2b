#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kgmp top, in a terminal and as JSON.

# shellcheck source=selftests/observe/common.bash
. "$(dirname "$0")/common.bash"

export TMUX_TMPDIR=$scratch LANG=C.UTF-8
odd=$'é "\e[2J\\\n'

shows() {
	tmux capture-pane -p >"$scratch/screen" && grep -Ezq "$1" "$scratch/screen"
}

# comes_to_show PATTERN: it may span lines.
comes_to_show() {
	eventually shows "$1" || { cat "$scratch/screen" && false; }
}

kgmp run "$work" burn 600000 &
burner=$!
tmux -f /dev/null new-session -d -x 80 -y 24 'kgmp top -d 0.5; echo "status $?"; exec sleep 600'
cp "$work" "$scratch/$odd"
park 500 "$scratch/$odd"

check "a busy P has a bar" comes_to_show 'P[01] +\[\|{10,} *\] +[0-9]+%'
check "the Ms are listed" comes_to_show 'M[0-9]+ +[0-9]+ +[01] .* running'
check "runtimes are in order of CPU" comes_to_show " $burner +2 .*work.kgmp.* $parker +502 "
check "a name is only text" comes_to_show 'é "\\x1b\[2J'
tmux send-keys t
check "t orders them by tasks" comes_to_show " $parker +502 .* $burner +2 "
tmux send-keys m
check "m shows memory by kind" comes_to_show 'KIND +USED +HELD +PEAK +LIMIT.* total .* tasks +[0-9.]+K '
tmux send-keys m
tmux resize-window -x 60 -y 6
tmux send-keys NPage NPage NPage NPage
check "a small terminal scrolls" comes_to_show '^[^|]*STATE.*M0.*q quit'

kgmp top --json -d 0.5 >"$scratch/top.json"
check "--json has the Ps" holds "$scratch/top.json" \
	'.version == 1 and (.procs | length == 2 and (map(.load) | add > 0.5)) and .sched.gomaxprocs == 2'
check "--json has the runtimes" holds "$scratch/top.json" \
	".stats.alive == 504 and (.runtimes[] | select(.pid == $parker) | .tasks == 502 and
		.name == \"é \\\"\\u001b[2J\\\\\\n\")"
check "--json has their memory" holds "$scratch/top.json" \
	".runtimes[] | select(.pid == $parker) | .memory | .limit == 0 and .tasks.used > 502 * 256 and
		.total.held == (del(.limit, .total) | map(.held) | add) and .total.peak >= .total.held"

tmux resize-window -x 80 -y 24
kill "$burner"
check "the view is live" comes_to_show 'tasks 502 '

kgmp run --user nobody --procs 1 "$work" burn 600000 &
burner=$!
check "a private scheduler has its own Ps" comes_to_show \
	'P1 .*private to runtime 3 \(work.kgmp\).P0 +\[\|{10,} *\][[:space:]0-9.%K]*RUNTIME'
check "and Ms" comes_to_show 'M[0-9]+ +[0-9]+ +0 [ 0-9.%s]* running +runtime 3'
check "the summary counts it" comes_to_show 'tasks 504 +Ps 3 '
kgmp top --json -d 0.5 >"$scratch/top.json"
check "--json has it" holds "$scratch/top.json" '.private | length == 1 and (.[0] |
	.runtime == 3 and .sched.gomaxprocs == 1 and .stats.alive == 2 and
	(.procs[0] | .proc == 0 and .load > 0.5 and .load < 1.5) and any(.threads[]; .load > 0))'
check "apart from the shared one" holds "$scratch/top.json" \
	'.stats.alive == 502 and (.procs | length == 2) and .sched.gomaxprocs == 2'
check "each runtime names its scheduler" holds "$scratch/top.json" \
	"[.runtimes[] | [.pid, .scheduler]] == [[$parker, 0], [$burner, 3]]"
kill "$burner"
check "it goes with its runtime" comes_to_show 'tasks 502 +Ps 2 '
tmux send-keys q
check "q quits" comes_to_show 'status 0'
tmux kill-server
unpark

check "no terminal" exits 1 "use --json" kgmp top
check "a bad delay" exits 1 "--delay takes seconds" kgmp top -d nan
check "no debugfs" exits 1 "mount -t debugfs" \
	unshare -m sh -c 'umount /sys/kernel/debug && kgmp top --json'
finish
