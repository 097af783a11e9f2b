# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For ports that take minutes to build, and whose load time and speed are measured.

# shellcheck source=selftests/ports/lib/ports.sh
. "$(dirname "${BASH_SOURCE[0]}")/ports.sh"

# build_once [OPTION OF scripts/memo]... [INPUT]... SCRIPT: runs the shell commands in SCRIPT, unless
# the cache has their outputs. Builds generate headers, so memo must not track those that clang reads.
build_once() {
	"$KGMP_TOP/scripts/memo" "${@:1:$#-1}" -- env -u CC_PRINT_HEADERS sh -ec "${*: -1}"
}

# The same for a build that uses kgmp cc.
build_tasks_once() {
	build_once -t clang-19 "$KGMP_BUILD/kgmp-cc" "$KGMP_BUILD/lib/kgmp" "$@"
}

# measure REQUESTS NATIVE IMAGE ARGUMENT...: writes what time-lines prints for the two programs to
# native.times and tasks.times. A microsecond is 1,000 guest instructions, whatever this machine's
# speed. The kernel reports a soft lockup, which fails the guest, after twice watchdog_thresh seconds.
measure() {
	local -a guest_options=(--icount --append watchdog_thresh=2)

	# Waiting for the host's files would count as time, so a first run brings them into the cache.
	# shellcheck disable=SC2016
	in_guest bash -ec '
		cp "$3" /tmp/image && kgmp --version
		for run in first second; do "$0" "$2" "${@:4}" <"$1" >native.times; done
		"$0" kgmp run /tmp/image "${@:4}" <"$1" >tasks.times' \
		"$KGMP_TOP/selftests/ports/lib/time-lines" "$@"
}

answers_agree() {
	[[ -s tasks.times ]] && diff <(cut -d' ' -f1,3- native.times) <(cut -d' ' -f1,3- tasks.times)
}

# starts_within SECONDS
starts_within() {
	awk -v limit="$1" 'NR == 1 { soon = $2 <= limit * 1e6 } END { exit !soon }' tasks.times
}

# For the table in docs/porting.md.
show_speeds() {
	paste -d' ' <(cut -d' ' -f1,2 tasks.times) <(cut -d' ' -f2 native.times) |
		awk 'NR == 1 { printf "# the first answer came after %.2f s\n", $2 / 1e6; next }
		     { printf "# %s: %.1f million instructions, %.1f times native\n", $1, $2 / 1e3, $2 / $3 }'
}
