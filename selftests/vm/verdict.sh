# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # The settings are those of run.
#
# Part of run: reads the kernel's log, and decides how the run ended.

# A stack trace alone is not trouble: tests provoke the OOM killer and fail allocations.
trouble='^(\[[^]]*\] )?(WARNING: |BUG[: ]|kernel BUG|Oops|Internal error|UBSAN: |ODEBUG: |Kernel panic'
trouble+='|watchdog: BUG|INFO: (task|trying|rcu)|rcu: INFO: |unreferenced object|vm: error: )'

# Drops the kernel's own sleeping threads and the unwinder's guesses from a SysRq dump.
without_noise() {
	awk '/ task:/ { idle = / state:[SI] .* ppid:[02] / && !/task:kgmp/ }
	     /Sched Debug|Showing / { idle = /Sched Debug/ }
	     !idle && !/\]  \? / && !/ (R[A-Z0-9][A-Z0-9]|Code|[CFG]S|CR2): +[0-9a-f]/'
}

fail_run() {
	local status=$1 why=$2

	if [[ -z $log ]]; then
		mkdir -p "$build/logs"
		log=$(mktemp "$build/logs/kernel-XXXXXX.log")
		cp "$work/log" "$log"
	fi
	cat "$work/qemu.log" >&2
	say "${0##*/}: $why (the kernel's log is in $log)"
	exit "$status"
}

give_verdict() {
	local reports

	tr -d '\r' <"$work/console.out" >"$work/log"
	[[ -z $log ]] || cp "$work/log" "$log"

	mapfile -t reports < <(grep -aE -m 20 "$trouble" "$work/log" | sed 's/^\[[^]]*\] //')
	if ((${#reports[@]})); then
		grep -aE -m 1 -B 3 -A 150 "$trouble" "$work/log" >&2
		printf 'kernel report: %s\n' "${reports[@]}" >&2
	fi
	if [[ ${hung-} ]]; then
		sed -n '/sysrq: /,$p' "$work/log" | without_noise | sed -n 1,400p >&2
		fail_run 124 "$hung"
	fi
	((${#reports[@]} == 0)) || fail_run 125 "the kernel reported: ${reports[0]}"
	if ! grep -aq '\] vm: done$' "$work/log"; then
		tail -n 30 "$work/log" >&2
		fail_run 125 "the guest stopped early"
	fi
	exit "$(sed -n 's/.*\] vm: exit //p' "$work/log")"
}
