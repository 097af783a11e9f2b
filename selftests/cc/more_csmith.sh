#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host quick=no
#
# The Csmith programs after the 20 of csmith.sh, up to 100.
. "$(dirname "$0")/../lib/tap.sh"

check "80 more programs match native" make -s -C "$KGMP_TOP" csmith FIRST=21 COUNT=80
finish
