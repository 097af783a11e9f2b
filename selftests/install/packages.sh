#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Builds the Debian and RPM packages, installs each kind in the guest, and uses it there.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/guest.bash"

kernel=$(selftests/vm/kernel stock)
release=$(cut -d'"' -f2 "$kernel/build/include/generated/utsrelease.h")
debs=$KGMP_BUILD/deb rpms=$KGMP_BUILD/rpm

# On the host, where it only builds: a compiler under emulation takes many minutes.
dkms_builds() {
	local tree=$scratch/rpm source

	mkdir -p "$tree/state" && unpack_rpm "$rpms"/kgmp-dkms-*.rpm || return
	source=$(basename "$tree"/usr/src/*)
	dkms build "${source/-//}" -k "$release" --kernelsourcedir "$kernel/build" \
		--sourcetree "$tree/usr/src" --dkmstree "$tree/state" &&
		install -D -t "$scratch/files/lib/modules/$release/updates/dkms" \
			"$tree/state/${source/-//}/$release"/*/module/kgmp.ko*
}

unpack_deb() {
	dpkg -x "$1" "$scratch/deb"
}

unpack_rpm() {
	rpm2cpio "$1" | cpio -iduD "$scratch/rpm"
}

# counts_words deb|rpm PACKAGE...
counts_words() {
	local package

	mkdir -p "$scratch/$1" "$scratch/files"
	for package in "${@:2}"; do
		"unpack_$1" "$package" || return
	done
	selftests/install/build-wordcount "$scratch/$1" /usr && mv "$scratch/$1/wordcount" "$scratch/files" &&
		works_in_the_guest stock / "$scratch/files" /usr "${@:2}"
}

# So the module that DKMS built from one serves both.
both_have_the_same_module() {
	unpack_deb "$debs"/kgmp-dkms_*.deb && diff -r "$scratch"/{deb,rpm}/usr/src
}

no_server_package_needs_llvm() {
	local package needs

	for package in kgmp libkgmp0 kgmp-dkms; do
		needs+=$(dpkg -f "$debs/$package"_*.deb Depends) || return
	done
	needs+=$(rpm -qpR "$rpms"/{kgmp,libkgmp,kgmp-dkms}-[0-9]*.rpm) || return
	contains "$needs" libbpf.so && ! grep -iE 'llvm|clang' <<<"$needs"
}

rpms_have_this_version() {
	equal "$(kgmp --version)" "kgmp $(rpm -qp --qf '%{VERSION}' "$rpms"/kgmp-dkms-*.rpm)"
}

check "make rpm" make rpm
check "the spec has the Makefile's version" rpms_have_this_version
check "DKMS builds the module" dkms_builds
check "the RPM packages count words" counts_words rpm "$rpms"/{kgmp,kgmp-compiler,libkgmp,libkgmp-devel}-[0-9]*.rpm
check "make deb" make deb
check "both kinds hold the same source of the module" both_have_the_same_module
check "the Debian packages count words" counts_words deb "$debs"/{kgmp,kgmp-compiler,libkgmp0,libkgmp-dev}_*.deb
check "a server needs no LLVM" no_server_package_needs_llvm
check "lintian finds no error" lintian --allow-root --fail-on error "$debs"/*.changes
finish
