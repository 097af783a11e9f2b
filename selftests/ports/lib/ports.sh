# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For tests that build a Debian source package on the host, and run the result in a guest.

. "$(dirname "${BASH_SOURCE[0]}")/../../lib/tap.sh"
unset MAKEFLAGS MAKELEVEL CC CFLAGS CPPFLAGS LDFLAGS
cd "$scratch" || exit
guest_options=() # for selftests/vm/run

# copy_source PACKAGE DIRECTORY
copy_source() {
	local source

	source=$("$KGMP_TOP/selftests/ports/lib/source.sh" "$1") && cp -a "$source" "$2"
}

# cmake_tasks SOURCE BUILD OPTION...
cmake_tasks() {
	cmake -S "$1" -B "$2" -DCMAKE_TOOLCHAIN_FILE="$(kgmp cc -print-file-name=toolchain.cmake)" \
		"${@:3}"
}

# in_guest COMMAND...: in the current directory, which is in $scratch.
in_guest() {
	"$KGMP_TOP/selftests/vm/run" --share "$scratch" --timeout 400 "${guest_options[@]}" -- "$@" </dev/null
}
