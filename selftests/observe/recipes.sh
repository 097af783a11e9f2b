#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: tracing=yes quick=no
#
# The manual's recipes for trace-cmd and bpftrace run as they are written, and each tool sees as
# many events as the scheduler counted.

# shellcheck source=selftests/observe/common.bash
. "$(dirname "$0")/common.bash"

# follow TEXT EVENT: runs the recipe that holds TEXT, with its output in the file "output", and
# sets $counted to the growth of EVENT's counter.
follow() {
	local before status=0

	before=$(counter "$2")
	bash -ec "$(sample_with "$1")" >output || status=$?
	counted=$(($(counter "$2") - before))
	return "$status"
}

# saw COUNT
saw() {
	head -n 40 output
	((counted > 0)) && equal "$counted" "$1"
}

# The recipes run "sudo", which the guest need not have, and a program called app.kgmp.
mkdir "$scratch/bin"
install /dev/stdin "$scratch/bin/sudo" <<<$'#!/bin/sh\nexec "$@"'
PATH=$scratch/bin:$PATH
cp "$KGMP_BUILD/selftests/observe/tasks/app.kgmp" "$scratch"
cd "$scratch" || exit

check "the recipe for trace-cmd runs" follow 'trace-cmd record' steal
check "it prints every steal, with its fields" saw \
	"$(grep -Ec 'kgmp_steal: +proc=[01] runtime=1 task=[0-9]+ fn=[0-9]+ victim=[01] scheduler=0$' output)"
check "and a park's reason by name" grep -E 'kgmp_park: .* reason=sleep ' output
trace-cmd record -e kgmp -o all.dat kgmp run app.kgmp >/dev/null 2>&1
check "trace-cmd understands the format of every event" exits 0 "" trace-cmd report --check-events -i all.dat
check "and prints each that happened" equal "" "$(trace-cmd report -i all.dat 2>&1 | grep -Ei 'fail|error|unknown')"

check "the recipe for bpftrace runs" follow 'bpftrace ' park
check "it counts every park" saw "$(awk '/^@parks\[/ { sum += $2 } END { print sum }' output)"
check "under the number of its reason" grep -x '@parks\[1\]: 7' output
finish
