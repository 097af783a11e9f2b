#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The release tarball builds and installs in a fresh system, with no network and an empty cache.
# The system and the sources are read-only, so a write anywhere else fails the build.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/guest.bash"

system=$(selftests/install/root) && kernel=$(selftests/vm/kernel latest) || exit
prefix='/opt/k gmp é'
variables=(DESTDIR=/tmp/installed PREFIX="$prefix")
as_root=()
((EUID == 0)) || as_root=(sudo)

unpack_release() {
	make dist BUILD="$scratch/dist" && mkdir -p "$scratch"/{source,tmp} "$system$kernel" &&
		tar -C "$scratch/source" --strip-components=1 -xf "$scratch"/dist/kgmp-*.tar.gz
}

offline() {
	# shellcheck disable=SC2016 # The inner shell expands it.
	"${as_root[@]}" unshare --mount --net bash -ec '
		mount --bind -o ro "$1" "$1"
		mount --bind -o ro "$2" "$1$2"
		mount --bind -o ro "$3/source" "$1/usr/src"
		mount --bind "$3/tmp" "$1/tmp"
		mount --rbind /dev "$1/dev"
		mount --rbind /proc "$1/proc"
		exec chroot --userspec="$4" "$1" env -i PATH=/usr/bin XDG_CACHE_HOME=/tmp/cache "${@:5}"
	' - "$system" "$kernel" "$scratch" "$(id -u):$(id -g)" "$@"
}

offline_make() {
	offline make -C /usr/src BUILD=/tmp/build KDIR="$kernel/build" "$@"
}

uninstall_leaves_nothing() {
	rm -f "$scratch/tmp/installed/wordcount"
	offline_make uninstall "${variables[@]}" && equal "" "$(find "$scratch/tmp/installed" ! -type d)"
}

check "make dist" unpack_release
check "make" offline_make -j"$(nproc)"
check "make install" offline_make install "${variables[@]}"
check "what it installed builds the word count" \
	offline /usr/src/selftests/install/build-wordcount /tmp/installed "$prefix"
check "what it installed counts words" works_in_the_guest latest "$system" "$scratch/tmp/installed" "$prefix"
check "make uninstall leaves nothing" uninstall_leaves_nothing
finish
