#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: quick=no
#
# zlib, by its own configure and Makefile, passes its own tests as tasks.
. "$(dirname "$0")/lib/ports.sh"

check "the source" copy_source zlib zlib
cd zlib || exit
check "configure falls back on a static library" exits 0 "Building static library" env CC="kgmp cc" ./configure
check "make" make
check "make test" exits 0 "zlib test OK" in_guest sh -c \
	'make test QEMU_RUN="kgmp run" && kgmp run minigzip -9 <ChangeLog >packed.gz'
check "gzip reads what minigzip wrote" cmp ChangeLog <(gzip -d <packed.gz)
finish
