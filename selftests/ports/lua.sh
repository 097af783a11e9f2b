#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: quick=no timeout=1500
#
# Lua 5.4, by its own Makefile: it prints what a native build prints, 1,000 states run at once,
# and it loads soon enough, and with the JIT hardened.
. "$(dirname "$0")/lib/large.sh"

cp "$KGMP_TOP"/selftests/ports/fixtures/{language.lua,work.lua,lua_states.c,no_shell.c} .
printf '%s\n' start calls sort strings errors >requests

check "the source" copy_source lua5.4 lua
check "a native build" build_once -t gcc -o native/src/lua lua 'cp -a lua native; make -C native/src lua'
# Tasks run no commands, so os.execute() gets a system() that says so.
check "make, and a program that links with liblua.a" \
	build_tasks_once -o tasks/src/lua -o states lua no_shell.c lua_states.c '
	cp -a lua tasks
	kgmp cc -c no_shell.c -o tasks/src/no_shell.o
	make -C tasks/src lua CC="kgmp cc" MYCFLAGS=-Dsystem=no_shell MYLIBS=no_shell.o
	kgmp cc -O2 -Itasks/src lua_states.c -Ltasks/src -llua -o states'

check "they run, the interpreter with bpf_jit_harden=2" in_guest sh -ec '
	kgmp run ./states >answers
	echo 2 >/proc/sys/net/core/bpf_jit_harden
	kgmp run tasks/src/lua language.lua >actual'
check "1,000 states run at once" equal "1000 states gave the right answer" "$(<answers)"
check "the native one runs the script" sh -c 'native/src/lua language.lua >expected'
check "errors, coroutines and patterns are as in the native one" diff expected actual

check "it is measured without a soft lockup" measure requests native/src/lua tasks/src/lua work.lua
check "its answers are the native ones" answers_agree
check "it loads within 3 s" starts_within 3
show_speeds
finish
