# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the tests of a confined runtime share. They have the cgroup $inner, inside $outer.

# shellcheck source=selftests/observe/common.bash
. "$(dirname "${BASH_SOURCE[0]}")/../observe/common.bash"

probe=$KGMP_BUILD/selftests/service/tasks/probe.kgmp
cgroups=/sys/fs/cgroup
outer=$cgroups/service
inner=$outer/inner
controllers_before=$(<$cgroups/cgroup.subtree_control)

remove_cgroups() {
	local controller

	disown -a
	echo 1 >$outer/cgroup.kill
	eventually grep -q 'populated 0' $outer/cgroup.events
	find $outer -depth -type d -delete
	for controller in cpu cpuset memory; do
		[[ " $controllers_before " == *" $controller "* ]] ||
			echo -$controller >$cgroups/cgroup.subtree_control
	done
}

trap 'remove_cgroups; rm -rf "$scratch"' EXIT
# A question to a program that has died fails its check, and not the whole test.
trap : PIPE
mkdir -p $inner
echo +cpu +cpuset +memory | tee {$cgroups,$outer}/cgroup.subtree_control >/dev/null

# launch COMMAND...: runs it in $inner as process $pid, which reads $questions and writes $answers.
launch() {
	local name=$scratch/$((++launches))

	mkfifo "$name".{questions,answers}
	(echo 0 >$inner/cgroup.procs && exec "$@") <"$name.questions" >"$name.answers" &
	pid=$!
	exec {questions}>"$name.questions" {answers}<"$name.answers"
}

# ask QUESTION: sets $answer.
ask() {
	answer=
	echo "$1" >&"$questions" && read -r -t 120 -u "$answers" answer
}

# says ANSWER QUESTION
says() {
	ask "$2" && equal "$1" "$answer"
}

# Ends the input of what was launched, and gives its status.
dismiss() {
	exec {questions}>&-
	wait "$pid"
}

# field NAME [PID]: each value that NAME has in the status of some thread of the process.
field() {
	awk -v name="^$1:" '$1 ~ name { $1 = ""; if (!seen[$0]++) print substr($0, 2) }' \
		/proc/"${2:-$pid}"/task/*/status
}

# has_capabilities HEX [PID]: in every set of every thread.
has_capabilities() {
	equal "$(printf %016x "0x$1")" "$(field 'Cap[A-Za-z]*' "${2:-$pid}")"
}

# has_procs COUNT: debugfs shows a private scheduler with so many Ps.
has_procs() {
	contains "$(<"$debugfs/private/sched")" " gomaxprocs=$1 "
}

# serves TEXT URL
serves() {
	eventually curl -sfo "$scratch/page" --noproxy '*' "$2" && equal "$1" "$(<"$scratch/page")"
}
