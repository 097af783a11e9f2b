#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: selftests/ports/lib/source.sh PACKAGE
#
# Prints the cache directory that holds the source of a Debian 12 package as its authors
# released it, without Debian's patches, after fetching it if need be. Build in a copy of it.

set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"
# shellcheck source=scripts/debian.sh
. "$top/scripts/debian.sh"

package=$1
suite=bookworm

fill() {
	say "Fetching the source of $package from $mirror"
	rm -rf download source
	mkdir download source
	(
		cd download
		apt_type=deb-src use_suites "debian $suite"
		apt_get source --download-only --only-source "$package"
	) >/dev/null
	tar -xf download/"$package"_*.orig.tar.*[z2] -C source --strip-components=1 --no-same-owner
	rm -r download
}

entry=$(cached "port-$package-$suite" fill)
echo "$entry/source"
