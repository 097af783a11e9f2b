#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A private runtime obeys cpu.max, its affinity, its cpuset and its nice value.
#
# The machine's speed varies with its host's load, so a share is measured until it comes out right.
# A runtime that escaped its limit would be off by a factor of ten, and never would.

# shellcheck source=selftests/service/common.bash
. "$(dirname "$0")/common.bash"

# between LOW HIGH NAME VALUE
between() {
	echo "$3: $4"
	(($1 <= $4 && $4 <= $2))
}

# Sets $now, $rounds and $used: microseconds, the tasks' work, and what cpu.stat has charged.
take_reading() {
	ask rounds || return
	rounds=$answer now=${EPOCHREALTIME/./}
	read -r _ used <"$inner/cpu.stat"
}

# measure SECONDS: sets $speed in rounds a second, and $charged in percent of one CPU.
measure() {
	local start old_rounds old_used

	take_reading || return
	start=$now old_rounds=$rounds old_used=$used
	pause "$1"
	take_reading || return
	speed=$(((rounds - old_rounds) * 1000000 / (now - start)))
	charged=$(((used - old_used) * 100 / (now - start)))
}

gets_a_tenth() {
	local alone

	echo max >"$inner/cpu.max"
	measure 0.5 || return
	alone=$speed
	between 70 130 "charged alone" "$charged" || return
	echo 10000 100000 >"$inner/cpu.max"
	measure 1.5 || return
	between 7 14 "charged" "$charged" && between 5 16 "percent of the work" $((100 * speed / alone))
}

# follows COUNT COMMAND...: after COMMAND, there come to be COUNT Ps.
follows() {
	"${@:2}" && eventually says "$1" procs && has_procs "$1"
}

# put VALUE FILE
put() {
	echo "$1" >"$2"
}

# Sets $idle to each CPU's idle ticks.
read_idle() {
	local cpu ticks

	while read -r cpu _ _ _ ticks _; do
		[[ $cpu != cpu[0-9]* ]] || idle[${cpu#cpu}]=$ticks
	done <<<"$(</proc/stat)"
}

# keeps_to BUSY_CPU IDLE_CPU
keeps_to() {
	local before idle

	read_idle
	before=("${idle[@]}")
	pause 0.5
	read_idle
	between 0 2 "idle ticks of CPU $1" $((idle[$1] - before[$1])) &&
		between 30 100000 "idle ticks of CPU $2" $((idle[$2] - before[$2]))
}

# The weights of nice 0 and nice 10 are 1024 and 110.
gives_way_to_a_process() {
	local alone rival

	measure 0.5 || return
	alone=$speed
	(echo 0 >"$inner/cgroup.procs" && while :; do :; done) &
	rival=$!
	measure 1
	kill "$rival"
	wait "$rival"
	between 5 16 "percent of the work" $((100 * speed / alone))
}

launch kgmp run --private "$probe" 1
check "cpu.max of 10% leaves a tenth of the work, and cpu.stat shows it" eventually gets_a_tenth
check "cpu.stat counts the throttling" grep '^nr_throttled [1-9]' "$inner/cpu.stat"
check "it ends while it is throttled" dismiss

launch kgmp run --private "$probe" 4
check "cpu.max sets the Ps at the load" says 1 procs
check "Ps follow a lifted cpu.max" follows 2 put max "$inner/cpu.max"
check "an ancestor's cpu.max" follows 1 put "50000 50000" "$outer/cpu.max"
check "which is rounded up" follows 2 put "55000 50000" "$outer/cpu.max"
check "a narrower affinity" follows 1 taskset -a -p 2 "$pid"
check "a wider one" follows 2 taskset -a -p 3 "$pid"
check "a cpuset" follows 1 put 1 "$inner/cpuset.cpus"
check "the tasks keep to it" eventually keeps_to 1 0
put 0 "$inner/cpuset.cpus"
check "and move with it" eventually keeps_to 0 1
mkdir "$outer/other"
check "Ps follow a move to another cgroup" follows 2 put "$pid" "$outer/other/cgroup.procs"
check "it ends well" dismiss

launch nice -n 10 kgmp run --private --procs 2 "$probe" 1
check "--procs overrides the cpuset" says 2 procs
check "nice 10 leaves a tenth of the work beside a busy process" eventually gives_way_to_a_process
check "and --procs still holds" says 2 procs
dismiss
finish
