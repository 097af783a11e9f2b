#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=arm64
#
# The kgmp command on arm64: it runs what a release built on x86-64, and compiles by itself.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

cd "$scratch" || exit
check "this is arm64" equal aarch64 "$(uname -m)"
for image in "$KGMP_TOP"/selftests/interface/fixtures/release-*/tasks.kgmp; do
	for kind in "" --private; do
		check "${image#*fixtures/} runs $kind" \
			exits 7 $'10100\nsome text' kgmp run $kind "$image" "some text"
	done
done
check "the doctor finds nothing wrong" exits 0 "ok    processor       arm64" kgmp doctor
check "it compiles and runs a program" \
	exits 7 "total 5050" kgmp run "$KGMP_TOP/selftests/interface/fixtures/stored.c"
finish
