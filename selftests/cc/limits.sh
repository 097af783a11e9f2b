#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host quick=no
#
# The compiler refuses a program that is too large, and a function that no shard can hold.
. "$(dirname "$0")/../lib/tap.sh"
cd "$scratch" || exit

# Each load is checked apart, so little source makes much code: 9,000 instructions for LOADS.
cat >loads.h <<'END'
#define TEN(x) x x x x x x x x x x
#define LOADS TEN(TEN(TEN(p = *(void *volatile *)p;)))
END

# refuses FILE PATTERN: the error has the size and the largest function, and no image is left.
refuses() {
	local report

	report=$(kgmp build --check -include loads.h "$1" -o out.kgmp 2>&1)
	echo "$report"
	grep -qE "$2" <<<"$report" && contains "$(sed -n 3p <<<"$report")" biggest && [[ ! -e out.kgmp ]]
}

echo 'void biggest(void *p) { TEN(if (p) { LOADS } if (p) { LOADS } if (p) { LOADS }) }' >function.c
check "a function past the limit" refuses function.c \
	'a shard has [0-9]+ BPF instructions, and the limit is 200000: .*split the largest'

# Nothing defines missing(), which the compiler would report if it went on past the optimizer.
{
	printf 'void f%d(void *p) { LOADS }\n' {1..500}
	echo 'void missing(void); void biggest(void *p) { LOADS LOADS missing(); }'
} >source.c
check "a program with too many operations, before it is optimized" refuses source.c \
	'the program has [0-9]+ operations, and the limit is 500000:'

{
	printf 'void f%d(void *p) { LOADS }\n' {1..240}
	echo 'void biggest(void *p) { LOADS LOADS }'
} >program.c
check "a program that its checks take past the limit" refuses program.c \
	'the program has [0-9]+ BPF instructions, and the limit is 2000000:'
finish
