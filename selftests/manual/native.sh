#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host quick=no
#
# The manual's recipes for native builds, as they are written.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

follow() {
	local recipe

	recipe=$("$KGMP_TOP/selftests/manual/sample" "$1") && bash -e -c "$recipe" </dev/null
}

cp examples/echo/echo.c "$scratch/server.c"
cp examples/wordcount/* "$scratch"
sed -n '\,^/\* checksum.c \*/$,,/^```/p' docs/imports.md | sed '$d' >"$scratch/checksum.c"
cd "$scratch" || exit
echo "three short words" >text

check "builds for gdb and the sanitizers" exits 0 "Reading symbols from ./server" follow native
check "a build with a host program" follow native-host
check "which counts words" exits 0 "1 lines, 3 words" ./wordcount text
check "a build with imports" follow native-imports
check "which calls them" exits 0 cbf43926 ./checksum
finish
