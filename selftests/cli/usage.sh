#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host
# Help, versions, and the mistakes that are caught before anything is loaded.

# shellcheck source=selftests/cli/common.bash
. "$(dirname "$0")/common.bash"

commands=$(kgmp --help | awk '/^Commands:/ { listed = 1; next } !NF { listed = 0 } listed { print $1 }')
check "the commands are listed" contains "$commands" run
for command in "" $commands; do
	check "kgmp $command --help" exits 0 "kgmp $command" kgmp ${command:+"$command"} --help
	check "kgmp $command --version" equal "$(kgmp -V)" "$(kgmp ${command:+"$command"} --version)"
done
check "the version" exits 0 "kgmp 0." kgmp --version
check "help COMMAND" exits 0 "Usage: kgmp run" kgmp help run
check "no command" exits 1 "Usage: kgmp COMMAND" kgmp
check "an unknown command" refuses "unknown command 'a\\x1b[2J\\x0ab'" kgmp $'a\e[2J\nb'
check "an unknown option" refuses "unknown option --fast: see 'kgmp run --help'" kgmp run --fast x
check "no value" refuses "--max-tasks needs a value" kgmp run --max-tasks
check "no program" refuses "no program to run" kgmp run
for amount in 0 -1 "" 1.5G 12x 5G 99999999999999999999; do
	check "--max-memory '$amount'" refuses "--max-memory takes a number" \
		kgmp run --max-memory "$amount" x
done
for count in 0 -1 "" two 100000; do
	check "--procs '$count'" refuses "--procs takes a number from 1 to $(nproc --all), not '$count'" \
		kgmp run --private --procs "$count" "$image"
done
check "--procs alone" refuses "--procs needs --private" kgmp run --procs 1 "$image"
# The last two would be root, if they were cut to 32 bits or read up to the letter.
for user in no-such-user "" -1 4000000000 4294967296 0x; do
	check "--user '$user'" refuses "there is no user '$user'" kgmp run --user "$user" "$image"
done

# completes WORD...: prints what bash offers for the last.
completes() {
	# shellcheck source=packaging/completion.bash
	. packaging/completion.bash
	COMP_WORDS=(kgmp "$@") COMP_CWORD=$#
	_kgmp kgmp
	echo "${COMPREPLY[*]}"
}

check "options are completed" equal "--private --procs" "$(completes run --pr)"
check "so are users" equal nobody "$(completes run --user nobod)"

head -c 1000 "$image" >"$scratch/cut é.kgmp"
echo 'int main(void) { return missing; }' >"$scratch/bad.c"
check "a missing image" refuses "absent.kgmp: No such file" kgmp run "$scratch/absent.kgmp"
check "a truncated image" refuses "cut é.kgmp: the image is truncated" kgmp run "$scratch/cut é.kgmp"
check "a foreign image" refuses "not a kgmp image: make one with 'kgmp build'" kgmp run /bin/true
check "-D for an image" refuses "for a .c file" kgmp run -DX "$scratch/cut é.kgmp"
check "source that does not compile" exits 1 "bad.c:1:" kgmp run "$scratch/bad.c"
check "no clang" refuses "clang" env PATH="$KGMP_BUILD" kgmp run "$scratch/bad.c"
cp "$KGMP_BUILD/kgmp" "$scratch"
check "no compiler" refuses "install kgmp's compiler" "$scratch/kgmp" build "$scratch/bad.c"
finish
