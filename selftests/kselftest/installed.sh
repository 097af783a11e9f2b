#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host quick=no timeout=3600
#
# The tests install, and some of them run under the kernel's run_kselftest.sh, in a guest that
# cannot see the checkout.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
unset MAKEFLAGS MAKELEVEL

installed=$scratch/installed
list=$installed/kselftest-list.txt
output=$scratch/output
# Tests in C and in shell, for one CPU and for two, and on both kinds of scheduler. Among them are
# some that read the manual, load another module of ours, and load a module of the kernel's.
chosen=(host:library manual:samples memory:segments observe:example sync:misuse sync:misuse-private
	tls:kernel)

install_in() {
	make -s install-selftests "INSTALL_PATH=$1" KERNEL=stock
}

has_every_stock_test() {
	equal "$(selftests/runner/plan --all selftests/*/*.{c,sh} |
		awk '$1 == "stock" && $5 !~ /^selftests\/(lib|vm|runner)\// { print $5 }' |
		sed -E 's,^selftests/(.*)/(.*)\.(c|sh),kgmp/\1:\2,; s/@/-/' | sort -u)" \
		"$(grep ^kgmp/ "$list" | sort)"
}

# run_kselftest.sh exits with 0 whatever happens, so only its output counts. It opens its stdout a
# second time, so that must append. One more test is made to fail, to show that a failure is seen.
run_without_checkout() (
	cd "$installed" || exit
	printf '#!/bin/sh\nexit 3\n' >kgmp/tree/selftests/observe/top.sh
	# shellcheck disable=SC2016 # The guest's shell expands it.
	"$KGMP_TOP/selftests/vm/run" --no-module --append norandmaps --timeout 1800 -- bash -ec '
		mount -t tmpfs tmpfs "$KGMP_BUILD"
		mount -t tmpfs tmpfs "$KGMP_TOP"
		./run_kselftest.sh $(printf -- "-t kgmp/%s " "$@") >>"$0"
		./run_kselftest.sh -t kgmp/observe:top >>"$0.failure"
		echo "$(nproc) $(grep -c kgmp /proc/modules)" >"$0.after"' output "${chosen[@]}" </dev/null &&
		mv output* "$scratch"
)

has_no_failure_or_skip() {
	! grep -E '^(# )*not ok |# SKIP' "$output" || { cat "$output" && false; }
}

chmod 755 "$scratch"
install -D /dev/stdin "$list" <<<timers:nanosleep
check "the tests install" install_in "$installed"
check "and install again over themselves" install_in "$installed"
check "every test of the stock kernel is listed once" has_every_stock_test
check "other tests stay in the list" grep -x timers:nanosleep "$list"
check "an area has a time limit" grep -E '^timeout=[0-9]{3,}$' "$installed/kgmp/sched/settings"
check "run_kselftest.sh runs them" run_without_checkout
check "each chosen test passes" equal ${#chosen[@]} "$(grep -c '^ok [0-9]* selftests: kgmp/' "$output")"
check "and has results of its own" equal ${#chosen[@]} "$(grep -c '^# 1\.\.[1-9]' "$output")"
check "nothing fails or is skipped" has_no_failure_or_skip
check "a failure is reported" grep -x 'not ok 1 selftests: kgmp/observe: top # exit=3' "$output.failure"
check "the CPUs are online again, and the module is gone" equal "2 0" "$(<"$output.after")"

install -D /dev/null "$scratch/other/kgmp/mine"
check "another directory called kgmp is not replaced" exits 2 "is not an installation" \
	install_in "$scratch/other"
check "INSTALL_PATH is required" exits 2 "set INSTALL_PATH" install_in ""
finish
