#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "kgmp cc" as build systems use it, and what it says about programs that tasks cannot run.
. "$(dirname "$0")/../lib/tap.sh"
cd "$scratch" || exit

has() { kgmp objdump "$1" "$2" >/dev/null; }
lacks() { exits 1 "no function" kgmp objdump "$1" "$2"; }
# one_line PART COMMAND...
one_line() {
	local output

	! output=$("${@:2}" 2>&1) && contains "$output" "$1" && equal 1 "$(wc -l <<<"$output")"
}

odd="mon \"dossier\" d'été"
mkdir "$odd"
echo '#define VALUE 40' >"$odd/value.h"
printf '#include "value.h"\nint first(int);\nint main(int n, char **v) { return first(n) + VALUE; }\n' >main.c
printf 'int second(int);\nint spare(void) { return 1; }\n%s\n' \
	'__attribute__((noinline)) int first(int x) { return second(x) * x; }' >first.c
echo '__attribute__((noinline)) int second(int x) { return x * x + 3; }' >second_with_a_long_name.c
echo 'volatile int v; __attribute__((constructor, noinline)) void early(void) { v = 1; }' >early.c

check "-c names objects after their sources" kgmp cc -c -O2 -g0 -fPIC -Wall -Werror first.c second*.c early.c
printf '\xef\xbb\xbf-c -I "mon \\"dossier\\" d'\''été"\r\n@inner\r\n' >arguments
echo "-MD -MP -MF main.dep -pthread -std=c99 main.c -o 'the main.o'" >inner
check "response files nest, and may have quotes, CRLF and a BOM" kgmp cc @arguments
check "-MD lists the headers for the object" grep -Pzq '(?s)^the\\ main.o: main.c.*value.h' main.dep
check "-MM lists them alone" exits 0 "main.o: main.c" kgmp cc -MM -I"$odd" main.c
check "-E reads standard input, with the macros of tasks" exits 0 "1 1 1 7" \
	kgmp cc -E -P -DSEVEN=7 - <<<'__KGMP__ __unix__ __linux__ SEVEN'
check "-MD in a link names the file and its target after the output" \
	kgmp cc -MD -I"$odd" main.c first.o second*.o -o "$odd/app"
check "and lists the headers there" grep -Pzq '(?s)^mon.*/app:.*main.c.*value.h' "$odd/app.d"
check "-v says that it is clang" exits 0 "clang version" kgmp cc -v

ar rcS "$odd/libparts.a" second*.o early.o first.o
check "a link takes archives, in any order and without an index" \
	kgmp cc -L "$odd" -Wl,-L. -lparts "the main.o" -lm -lpthread -ldl -Wl,-z,relro,--as-needed -Wl,-rpath -Wl,/x
check "the image has the members that it needs" has a.out second
check "and not the others" lacks a.out early
check "nor unused functions" lacks a.out spare
kgmp cc "the main.o" -Wl,--whole-archive "$odd/libparts.a" -Wl,--no-whole-archive --first-stack=1024 -o whole
check "--whole-archive takes all" has whole early
kgmp build first.o "$odd/libparts.a" -o library.kgmp
check "kgmp build takes objects, and keeps their functions for a host" has library.kgmp spare

printf '#include <unistd.h>\nint unused(void)\n{\n\treturn fork();\n}\nint main(void) { return 0; }\n' >forks.c
check "a link fails for what is lacking, even in unused code" \
	exits 1 "forks.c:4: error: undefined function 'fork', which tasks cannot have: start a thread" kgmp cc forks.c -o x
check "and leaves no output" test ! -e x
check "--gc-sections lets it pass" kgmp cc forks.c -Wl,--gc-sections -o x
echo 'char strlcpy(); int main(void) { return strlcpy(); }' >probe.c
check "configure's test for a function passes" kgmp cc -w probe.c -o x
check "and fails" exits 1 "configure the program to do without plugins" kgmp cc -w -Dstrlcpy=dlopen probe.c -o x

cc -c first.c -o native.o
ar rcS libnative.a native.o
ar rcST libthin.a first.o
head -c 1000 first.o >short.o
head -c 3000 "$odd/libparts.a" >libshort.a
# A changed letter in a symbol's name leaves valid bitcode, so only the checksum can tell.
LC_ALL=C sed 's/first/firsu/' first.o >changed.o
ar rcS libchanged.a changed.o
: >empty.o
echo 'int main = 3;' >variable.c
printf '\xff\xfe-\0c\0' >utf16
echo @loop >loop
echo "'open" >unclosed
while IFS='|' read -r message arguments; do
	# shellcheck disable=SC2086 # They are words.
	check "kgmp cc $arguments" one_line "$message" kgmp cc $arguments
done <<'END'
no file to compile or link|-O2
undefined function 'main'|early.o
build a static one|-shared first.o
no particular processor|-msse4.2 -c first.c
use its C version|-c fast.S
no other language|-c a.cpp
-o names one output|-c first.c early.c -o x.o
would overwrite|-c first.c -o first.c
-o needs a value|first.c -o
cannot find -lz|first.o -lz
cannot read none.o|none.o
neither an object nor an archive|inner
does not apply to an image|first.o -Wl,--wrap=malloc
native.o was not compiled for tasks|native.o
libnative.a(native.o) was not compiled for tasks|-L. -lnative
thin archive|libthin.a
short.o is damaged|short.o
is damaged|libshort.a
changed.o is damaged|changed.o
libchanged.a(changed.o) is damaged|libchanged.a
neither an object nor an archive|empty.o
undefined function 'main'|-w variable.c
save it as UTF-8|@utf16
does one name itself|@loop
never closed|@unclosed
END
check "kgmp build -c" one_line "use 'kgmp cc -c'" kgmp build -c first.c

# builds SOURCE OPTION...
builds() { echo "$1" >odd.c && kgmp build -w "${@:2}" odd.c; }
# refuses MESSAGE SOURCE
refuses() {
	local output

	! output=$(builds "$2" 2>&1) && contains "$output" "odd.c:1:" && contains "$output" "$1"
}

check "-fsanitize-trap" builds 'int f(int (*g)(int), int x) { return g(x) + x; }' \
	-fsanitize=undefined -fsanitize-trap=undefined
check "-fexceptions" builds 'void c(int *p) {} void f(void g(void)) { int x __attribute__((cleanup(c))); g(); }' -fexceptions
check "a call of an alias" builds 'int g(int x) { return x; } int h(int) __attribute__((alias("g"))); int f(int x) { return h(x); }'
check "and its results keep their sign" grep -q 's32' <(kgmp objdump odd.kgmp f)
check "<math.h> in strict C89" kgmp cc -fsyntax-only -std=c89 -pedantic -Werror - \
	<<<$'#include <math.h>\nint f(double x) { return isnan(x); }'
check "inline assembly" refuses "use its C version" 'void f(void) { __asm__("nop"); }'
check "the kernel's headers" refuses "-U__linux__" '#include <linux/futex.h>'
check "a section for the loader" refuses "attribute constructor" \
	'void g(void) {} __attribute__((section(".init_array"))) void (*p)(void) = g;'
check "a name of the compiler's" refuses "choose another" 'int v __asm__("kgmp.f70000") = 2;'
check "a function named as an intrinsic" refuses "choose another" \
	'void g(void) __asm__("llvm.memcpy.p0.p0.i64"); void f(void) { g(); }'
check "a variable named as one" refuses "choose another" 'extern int v __asm__("llvm.v"); int f(void) { return v; }'
check "a variable named as a section" refuses "choose another" 'int v __asm__(".text");'
check "a variable named setjmp" refuses "undefined variable" 'extern int setjmp; int f(void) { return setjmp; }'
check "a malformed jump" refuses "<kgmp/task.h>" 'long __kgmp_long_jump(); long f(void) { return __kgmp_long_jump(); }'
check "a malformed trap" refuses "<kgmp/task.h>" 'long __kgmp_trap_call(); long f(void) { return __kgmp_trap_call(); }'
check "the attribute error" refuses "must not be called: why" \
	'__attribute__((error("why"))) void g(void); void f(void) { g(); }'
finish
