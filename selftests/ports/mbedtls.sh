#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: quick=no timeout=1500
#
# mbedTLS, by its own Makefile, passes its self-test as tasks, built for speed and for size.
. "$(dirname "$0")/lib/ports.sh"

# Its timers need alarm() and a signal handler.
echo '#undef MBEDTLS_TIMING_C' >config.h
for level in -O2 -Os; do
	check "the source for $level" copy_source mbedtls "mbedtls$level"
	check "make with $level" make -C "mbedtls$level/programs" test/selftest CC="kgmp cc" \
		CFLAGS="$level -DMBEDTLS_USER_CONFIG_FILE='\"$scratch/config.h\"'"
	check "the self-test with $level" exits 0 "[ All tests PASS ]" \
		in_guest kgmp run "mbedtls$level/programs/test/selftest"
done
finish
