#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock,latest cpus=2 arm64=yes
#
# An image that a release made must run on every later one. Each new format
# version adds an image of fixtures/stored.c, and none is ever made again.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

newest=$(sed -n 's/^#define KGMP_IMAGE_VERSION //p' userlib/host/image_format.h)

check "the format has a version" test "$newest" -ge 1
for ((version = 1; version <= newest; version++)); do
	image=selftests/interface/fixtures/version-$version.kgmp
	check "version $version runs" exits 7 "total 5050" kgmp run "$image"
	check "version $version names a panic's line" exits 2 "stored.c:36" kgmp run "$image" panic
done
finish
