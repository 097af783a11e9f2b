#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The runner counts only real passes, and reads a test's settings as documented.

. "$(dirname "$0")/../lib/tap.sh"

runner=$KGMP_TOP/selftests/runner
cd "$scratch" || exit

# counts "PASSED FAILED" SCRIPT [TIMEOUT] [ALSO EXPECTED]
counts() {
	printf '#!/bin/sh\n%s\n' "$2" >case.sh
	chmod +x case.sh
	KGMP_KERNEL=host "$runner/batch" "${3:-60}" ./case.sh |
		gawk -v logs=. -v expected="./case.sh ${4-}" -f "$runner/tally.awk"
	equal "$1" "$(grep -c ^pass results) $(grep -c ^fail results)"
}

check "passes" counts "2 0" 'echo 1..2; echo ok 1 a; printf "ok 2 b"'
check "a failure" counts "1 1" 'echo 1..2; echo ok 1 a; echo not ok 2 b; exit 1'
check "a skip fails" counts "0 1" 'echo 1..1; echo "ok 1 a # SKIP why"'
check "a missing result fails" counts "1 1" 'echo 1..2; echo ok 1 a'
check "no plan fails" counts "1 1" 'echo ok 1 a'
check "no results fail" counts "0 1" 'echo 1..0'
check "a bad exit status fails" counts "1 1" 'echo 1..1; echo ok 1 a; exit 4'
check "a timeout fails" counts "0 1" 'sleep 100' 1
check "a test that never ran fails" counts "1 1" 'echo 1..1; echo ok 1 a' 60 other.sh

mkdir area
echo 'cpus=1,8' >area/settings
echo '/* test: kernels=debug timeout=5 */' >area/a.c
check "a test's settings add to its area's" \
	equal $'debug 1 no 5 area/a.c\ndebug 8 no 5 area/a.c' "$("$runner/plan" area/a.c)"
echo '// test: kernel=debug' >area/a.c
check "a misspelt setting is refused" exits 1 "bad setting" "$runner/plan" area/a.c

# plans SCOPE SETTINGS RUNS
plans() {
	echo "// test: $2" >area/a.c
	equal "$3" "$("$runner/plan" "$1" area/a.c | sed -E 's, (.*) no .*a\.c,/\1,' | xargs)"
}

check "make test takes the first kernel, with 2 CPUs" plans --quick cpus=1,2,8 stock/2
check "or with the first number of CPUs" plans --quick kernels=debug debug/1
check "or the kernels that are marked quick" \
	plans --quick "kernels=stock,debug,latest quick=debug,latest" "debug/1 latest/2"
check "or leaves the test to make test-all" plans --quick quick=no ""
check "unless it is asked for by name" plans --named quick=no stock/1
check "make test-all takes every kernel" plans --all quick=no "stock/1 stock/8 debug/1"
check "and every number of CPUs on one of them" plans --all kernels=debug "debug/1 debug/8"
check "each kind of scheduler gets a run" \
	plans --quick schedulers=shared,private "stock/1 stock/1@private"
echo '// test: quick=latest' >area/a.c
check "a quick kernel must be one of the test's" exits 1 "not among" "$runner/plan" area/a.c

# shellcheck disable=SC2016 # The test expands it.
printf '#!/bin/sh\n%s\n' 'echo 1..1; echo ok 1 $KGMP_SCHEDULER' >case.sh
KGMP_KERNEL=host "$runner/batch" 60 ./case.sh@private 60 ./case.sh |
	gawk -v logs=. -v where=here -f "$runner/tally.awk" >/dev/null
check "a test learns its kind of scheduler" \
	equal $'pass here ./case@private: private\npass here ./case: shared' "$(<results)"
check "each run's time is kept" equal 2 "$(grep -cE '^[0-9]+ here ./case' seconds)"

finish
