#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host
#
# What the compiler refuses and how it says so; files as users save them; its options.
. "$(dirname "$0")/../lib/tap.sh"
cd "$scratch" || exit

# refuses MESSAGE DECLARATIONS STATEMENT: the error is on the statement's line, and no image is left.
refuses() {
	printf '%s\nint f(int x, void *p)\n{\n\t%s;\n\treturn x;\n}\n' "$2" "$3" >bad.c
	exits 1 "$1" kgmp build -w bad.c && exits 1 "bad.c:4:" kgmp build -w bad.c && [[ ! -e bad.kgmp ]]
}

check "a syntax error" refuses "error: expected" "" "x = (1"
check "inline assembly" refuses "inline assembly" "" '__asm__("nop")'
check "asm goto" refuses "inline assembly" "" '__asm__ goto("" :::: out); x++; out:'
check "SIMD" refuses "SIMD" "typedef float v4 __attribute__((vector_size(16)));" "*(v4 *)p *= (float)x"
check "setjmp's address" refuses "setjmp has no address" "int setjmp(void *);" "*(void **)p = setjmp"
check "swapcontext" refuses "give each context a task" "int swapcontext(void *, void *);" "x = swapcontext(p, p)"
check "a builtin without meaning" refuses "cannot use this builtin" "" \
	"*(void **)p = __builtin_frame_address(0)"
check "an undefined function" refuses "undefined function 'missing'" "int missing(int);" "x = missing(x)"
check "an undefined function's address" refuses "undefined function 'missing'" "int missing(int);" \
	"*(void **)p = missing"
check "an undefined variable" refuses "undefined variable 'absent'" "extern int absent;" "x += absent"
check "a thread-local's address as a constant" refuses "thread-local" "_Thread_local int mine;" \
	"static int *volatile q = &mine; x = *q"

printf 'int missing(void);\n\nint (*table[])(void) = { missing };\n' >table.c
check "an undefined function in a table" exits 1 "table.c:3: error: undefined function" kgmp build table.c
printf '\nint twice = 1;\n' | tee one.c >two.c
check "a second definition" exits 1 "two.c:2: error: 'twice' is defined twice" kgmp build one.c two.c
echo 'char huge[3000000000];' >huge.c
check "too many globals" exits 1 "globals take over" kgmp build huge.c

cat >clean.c <<'END'
#include "value.h"
#define TWICE(x) \
	((x) + (x))
int answer(int x)
{
	__asm__ volatile("" : "+r"(x) : : "memory");
	return TWICE(x) + VALUE + EXTRA;
}
END
odd="dossier d'été/mon \"code\""
mkdir -p include "$odd"
echo '#define VALUE 40' >include/value.h
windows() { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$1"; }
windows clean.c >"$odd/tâche 1.c"
windows include/value.h >"$odd/value.h"

listing() { kgmp objdump "$@" | sed 's/^; .*\.c:/; /'; }
check "a clean file builds, under its own name" kgmp build -Iinclude -D EXTRA=2 clean.c
check "so does one with CRLF, a BOM, spaces and accents" kgmp build -DEXTRA=2 "$odd/tâche 1.c" -o "$odd/é.kgmp"
check "their code and lines are the same" equal "$(listing clean.kgmp)" "$(listing "$odd/é.kgmp")"
check "objdump shows its source" exits 0 "$odd/tâche 1.c:7: return TWICE(x)" kgmp objdump "$odd/é.kgmp" answer
check "its errors have its name and line" exits 1 "$odd/tâche 1.c:7: error: undefined function 'g'" \
	kgmp build '-DEXTRA=({ int g(void); g(); })' "$odd/tâche 1.c" -o x.kgmp
kgmp build -Iinclude -DEXTRA=2 clean.c -o again.kgmp
check "a build is repeatable" cmp clean.kgmp again.kgmp
check "only what is used goes into an image" exits 1 "no function 'printf'" kgmp objdump clean.kgmp printf

embeds() {
	kgmp build --embed -Iinclude -DEXTRA=2 clean.c &&
		printf '#include <stdio.h>\n#include "clean.kgmp.h"\n%s\n' \
			'int main(void) { return !fwrite(clean_image, sizeof(clean_image), 1, stdout); }' >host.c &&
		cc -Wall -Wextra -Werror host.c -o host && ./host | cmp - clean.kgmp
}
check "--embed writes the same image as C" embeds

# one_line PART COMMAND...
one_line() {
	exits 1 "$@" && equal 1 "$("${@:2}" 2>&1 | wc -l)"
}

head -c 1000 clean.kgmp >short.kgmp
{ head -c 8 clean.kgmp && printf '\x63' && tail -c +10 clean.kgmp; } >newer.kgmp
check "a truncated image" one_line "truncated: copy or build it again" kgmp objdump short.kgmp
check "a foreign image" one_line "not a kgmp image" kgmp objdump /bin/true
check "a newer image" one_line "upgrade kgmp" kgmp objdump newer.kgmp
check "a PC outside the image" one_line "no PC in this image" kgmp objdump clean.kgmp 9999999
check "a missing clang" one_line "install the clang-" env PATH=/nowhere "$KGMP_BUILD/kgmp" build one.c
check "a missing source" one_line "cannot read none.c" kgmp build none.c
check "no source" one_line "no C file" kgmp build
check "an unknown option" one_line "unknown option --fast" kgmp build --fast one.c
check "a bad first stack" one_line "power of two" kgmp build --first-stack=300 one.c
check "a bad shard size" one_line "from 1 to" kgmp build --shard-size=0 one.c
check "a bad array name" one_line "C identifier" kgmp build --embed='a;b' one.c
check "an output that is a source" one_line "would overwrite" kgmp build one.c -o ./one.c
check "an output that cannot be written" one_line "cannot write /dev/full" kgmp build one.c -o /dev/full

finish
