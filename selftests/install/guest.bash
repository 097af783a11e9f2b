# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # tap.sh sets scratch.

# works_in_the_guest KERNEL SYSTEM FILES PREFIX [PACKAGE...]: see the script "use".
works_in_the_guest() {
	selftests/vm/run --kernel "$1" --cpus 1 --no-module --timeout 900 --share "$scratch" --share "$2" -- \
		selftests/install/use "$(selftests/vm/kernel "$1")/root" "${@:2}"
}
