#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host
# The systemd unit, as it is installed.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

prefix="$scratch/k gmp"
unit=$prefix/lib/systemd/system/kgmp@.service

installer() {
	DESTDIR='' PREFIX=$prefix LIBDIR='' VERSION='' packaging/install "$1" unit
}

# A setting that systemd does not know is only a warning.
verifies() {
	local output

	output=$(systemd-analyze verify "${unit/@./@web.}" 2>&1) || { echo "$output" && return 1; }
	! grep kgmp <<<"$output"
}

install -D "$KGMP_BUILD/kgmp" "$prefix/bin/kgmp"
check "it is installed" installer add
check "systemd-analyze verify" verifies
check "systemd-analyze security finds little exposed" \
	systemd-analyze security --offline=true --threshold=30 "$unit"
installer remove
check "it is uninstalled" test ! -e "$unit"
finish
