#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: quick=no
#
# The test machine passes a command through intact, and fails on every kind of trouble.

. "$(dirname "$0")/../lib/tap.sh"

vm=$KGMP_TOP/selftests/vm
boot=("$vm/run" --no-module --cpus 1 --memory 512M)

# boot_faulty KERNEL PARAMETER...: leaves the run's output in report.
boot_faulty() {
	local dir=$scratch/$1

	cp -rT "$KGMP_TOP/selftests/machine/faulty" "$dir"
	make -s -C "$("$vm/kernel" "$1")/build" M="$dir" CONFIG_DEBUG_INFO_BTF_MODULES= modules
	report=$(cd "$dir" && "${boot[@]}" --log "$dir/log" --kernel "$1" -- \
		/sbin/insmod kgmp.ko "${@:2}" 2>&1)
	status=$?
}

reported() {
	contains "$report" "kernel report: $1" && equal 125 "$status"
}

odd="$scratch/it's a dïr, really"
mkdir "$odd"
head -c 1M /dev/urandom >"$scratch/input"
# shellcheck disable=SC2016 # The guest expands it.
script='cat; printf "[%s]" "$PWD" "$@" >&2; echo kept >file; sleep 1000 & exit 7'
(cd "$odd" && "${boot[@]}" -- sh -c "$script" sh '' 'a  b' "'\"\$x" $'c\nd') \
	<"$scratch/input" >"$scratch/stdout" 2>"$scratch/stderr"
check "the exit status is the command's" equal 7 $?
check "stdin reaches stdout unchanged" cmp "$scratch/input" "$scratch/stdout"
check "the directory and the arguments arrive intact, on stderr" \
	contains "$(<"$scratch/stderr")" "[$odd][][a  b]['\"\$x][c"$'\n'"d]"
check "the current directory is writable" equal kept "$(<"$odd/file")"

check "a hang ends the run, with stacks" \
	exits 124 "task:sleep" "${boot[@]}" --log "$scratch/log" --timeout 45 -- sleep 1000

boot_faulty stock oops
check "an oops fails the run" reported "BUG: kernel NULL pointer dereference"

boot_faulty debug deadlock warn overshift use_after_free leak pin
check "lockdep fails the run" reported "WARNING: possible circular locking"
check "WARN_ON fails the run" reported "WARNING: CPU"
check "UBSAN fails the run" reported "UBSAN: shift-out-of-bounds"
check "KASAN fails the run" reported "BUG: KASAN: slab-use-after-free"
check "a leak fails the run" reported "unreferenced object"
check "a module in use fails the run" reported "vm: error: rmmod kgmp failed"

check "a bad option is refused" exits 125 "--cpus takes 1 to 64" "$vm/run" --cpus 0 -- true
check "an unknown kernel is refused" exits 125 "no kernel 'x'" "$vm/run" --kernel x -- true

finish
