#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The cache of results repeats a command after any change to its inputs, and only then.

. "$(dirname "$0")/../lib/tap.sh"

export XDG_CACHE_HOME=$scratch/cache
unset CACHE
mkdir "$scratch/one"
cd "$scratch/one" || exit
echo '#include "value.h"' >source.c
echo VALUE one >value.h
install /dev/null "$scratch/tool"

# preprocess [FLAG]: prints whether the command ran, and its output.
preprocess() {
	rm -f out ran
	# shellcheck disable=SC2016 # The inner shell expands it.
	"$KGMP_TOP/scripts/memo" -t "$scratch/tool" -o out source.c -- \
		sh -c 'touch ran && clang-19 -E -P "$1" source.c -o out' sh "${1:--DVALUE=1}" 2>/dev/null
	echo "$([[ -e ran ]] && echo ran || echo restored) $(cat out 2>/dev/null || echo nothing)"
}

check "a new command runs" equal "ran 1 one" "$(preprocess)"
cp -r . ../two && cd ../two || exit
check "another directory gets its output" equal "restored 1 one" "$(preprocess)"
check "a flag is an input" equal "ran 2 one" "$(preprocess -DVALUE=2)"
echo VALUE two >value.h
check "a header is an input" equal "ran 1 two" "$(preprocess)"
echo VALUE one >value.h
check "the result for the earlier header is kept" equal "restored 1 one" "$(preprocess)"
echo '# newer' >"$scratch/tool"
check "a tool is an input" equal "ran 1 one" "$(preprocess)"
check "CACHE=no runs it anyway" equal "ran 1 one" "$(CACHE=no preprocess)"
echo '#error' >source.c
check "a failure is not kept" equal "ran nothing, ran nothing" "$(preprocess), $(preprocess)"

echo three >source.c
rm "$XDG_CACHE_HOME/kgmp/results.trimmed"
KGMP_CACHE_KIB=20 preprocess >/dev/null
check "a full cache keeps the newest result" equal "restored three" "$(preprocess)"
echo '#include "value.h"' >source.c
check "and drops the older ones" equal "ran 1 one" "$(preprocess)"
finish
