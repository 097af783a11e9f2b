#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# How the build finds LLVM and the third-party sources, and what it says when it cannot.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

sources=userlib/task/libc/upstream/sources
unset LLVM LLVM_CONFIG CLANG LLVM_AR MUSL_SOURCE COMPILER_RT_SOURCE

# fake VERSION DIRECTORY COMMAND...: each COMMAND answers as a tool of that LLVM does.
fake() {
	local command

	mkdir -p "$scratch/$2" "$scratch/include/llvm-c"
	touch "$scratch/include/llvm-c/Core.h"
	for command in "${@:3}"; do
		install /dev/stdin "$scratch/$2/$command" <<-END
			#!/bin/sh
			case $command,\$1 in
			llvm-config*,--version) echo $1.1.0 ;;
			*,--version) echo "Some version $1.1.0" ;;
			*,--includedir) echo "${headers:-$scratch/include}" ;;
			*,--bindir) echo "$scratch/private" ;;
			*,--targets-built) echo ${targets:-BPF X86} ;;
			esac
		END
	done
}

# on_path DIRECTORY [VARIABLE=VALUE]... COMMAND...: the PATH has no LLVM but the one in DIRECTORY.
on_path() {
	env PATH="$scratch/$1:$scratch/basics" "${@:2}"
}

# finds EXPECTED DIRECTORY [VARIABLE=VALUE]...
finds() {
	equal "$1" "$(on_path "${@:2}" scripts/find-llvm)"
}

refuses() {
	exits 1 "$1" on_path "${@:2}" scripts/find-llvm
}

mkdir "$scratch/basics"
ln -s /usr/bin/{dirname,grep,sort,mkdir,mktemp,rm} "$scratch/basics"
fake 21 plain llvm-config clang llvm-ar
fake 14 many llvm-config clang llvm-ar
fake 19 many llvm-config-19 llvm-ar-19
fake 20 many {llvm-config,clang,llvm-ar}-20
fake 100 many {llvm-config,clang,llvm-ar}-100
fake 22 apart llvm-config
fake 22 private clang llvm-ar
headers=/nowhere fake 21 no-headers llvm-config clang llvm-ar
targets=X86 fake 21 no-bpf llvm-config clang llvm-ar

check "plain names" finds "21.1.0 llvm-config clang llvm-ar" plain
check "the oldest whole LLVM from 19 on" finds "20.1.0 llvm-config-20 clang-20 llvm-ar-20" many
for choice in LLVM=-100 CLANG=clang-100 LLVM_CONFIG=llvm-config-100; do
	check "$choice" finds "100.1.0 llvm-config-100 clang-100 llvm-ar-100" many "$choice"
done
check "LLVM=DIRECTORY/" finds "21.1.0 $(echo "$scratch"/plain/{llvm-config,clang,llvm-ar})" many LLVM="$scratch/plain/"
check "tools that are not on the PATH" finds "22.1.0 llvm-config $(echo "$scratch"/private/{clang,llvm-ar})" apart
check "no LLVM" refuses "llvm-config cannot be run" none
check "an old LLVM" refuses "14.1.0, which is too old" many LLVM=1
check "two versions" refuses "no clang-20 of that version" many LLVM=-100 CLANG=clang-20
check "no headers" refuses "development files are not installed" no-headers
check "no BPF target" refuses "without the BPF target" no-bpf
check "a bad LLVM" refuses "LLVM must be" many LLVM=20
check "make says that LLVM is missing" exits 2 "llvm-config-1 cannot be run" \
	make LLVM=-1 BUILD="$scratch/build" "$scratch/build/kgmp-cc"

release=$scratch/release

is_reproducible() {
	make dist BUILD="$scratch/first" && mkdir "$release" &&
		(umask 077 && tar -C "$release" --strip-components=1 --no-same-permissions -xf "$scratch"/first/*.gz) &&
		make -C "$release" dist BUILD="$scratch/second" XDG_CACHE_HOME=/nowhere &&
		cmp "$scratch"/{first,second}/*.gz
}

takes_tarballs() {
	tar -C "$release/third-party" -czf "$scratch/mü sl.tar.gz" musl &&
		tar -C "$release" -cf "$scratch/llvm.tar" third-party/compiler-rt &&
		MUSL_SOURCE="$scratch/mü sl.tar.gz" COMPILER_RT_SOURCE=$scratch/llvm.tar \
			XDG_CACHE_HOME=/nowhere "$sources" "$scratch/out" && diff -r "$release/third-party" "$scratch/out"
}

# bad_source MESSAGE VARIABLE=VALUE
bad_source() {
	exits 1 "$1" env "$2" "$sources" "$scratch/out"
}

check "a release makes its own tarball again, byte for byte" is_reproducible
check "sources in tarballs" takes_tarballs
check "a source that is not there" bad_source "MUSL_SOURCE: cannot read" MUSL_SOURCE=/nowhere
check "a source that is no tarball" bad_source "nor a whole tarball" MUSL_SOURCE=README.md
check "the wrong source" bad_source "is not the source of compiler-rt" COMPILER_RT_SOURCE="$scratch/mü sl.tar.gz"
rm "$release/third-party/musl/src/stdio/fgets.c"
check "a source that lacks a file" bad_source "has no src/stdio/fgets.c" MUSL_SOURCE="$release/third-party/musl"
check "no source and no apt" exits 1 "set MUSL_SOURCE" on_path none XDG_CACHE_HOME=/nowhere "$sources" "$scratch/out"
check "try-config refuses what is no configuration" exits 1 "not a kernel configuration" scripts/try-config README.md
finish
