#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: quick=no
#
# Lua 5.4, by its own Makefile: it prints what a native build prints, 1,000 states run at once,
# and it loads soon enough, and with the JIT hardened.
. "$(dirname "$0")/lib/ports.sh"

fixtures=$KGMP_TOP/selftests/ports/fixtures

build_native() {
	cp -a lua native && make -C native/src lua MYCFLAGS=-O0 &&
		native/src/lua "$fixtures/language.lua" >expected
}

# Tasks run no commands, so os.execute() gets a system() that says so.
build_tasks() {
	kgmp cc -c "$fixtures/no_shell.c" -o lua/src/no_shell.o &&
		make -C lua/src lua CC="kgmp cc" MYCFLAGS=-Dsystem=no_shell MYLIBS=no_shell.o
}

# A second is a billion guest instructions, so the time does not depend on this machine.
run_all() {
	"$KGMP_TOP/selftests/vm/run" --icount --share "$scratch" -- sh -ex <<-END
		kgmp run lua/src/lua "$fixtures/language.lua" >actual
		kgmp run ./states >answers
		"$KGMP_BUILD/selftests/cc/helpers/load_time" lua/src/lua >seconds
	END
}

check "the source" copy_source lua5.4 lua
check "a native build" build_native
check "make" build_tasks
check "a program links with liblua.a" kgmp cc -O2 -Ilua/src "$fixtures/lua_states.c" -Llua/src -llua -o states
check "they run" run_all
check "errors, coroutines and patterns are as in the native one" diff expected actual
check "1,000 states run at once" equal "1000 states gave the right answer" "$(<answers)"
check "it loads within 3 s: $(<seconds)" grep '^[0-2]\.' seconds
check "it loads with bpf_jit_harden=2" exits 0 "Lua 5.4" in_guest sh -c \
	'echo 2 >/proc/sys/net/core/bpf_jit_harden && kgmp run lua/src/lua -v'
finish
