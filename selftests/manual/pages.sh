#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host
#
# The manual's links lead somewhere, no C sample goes untested, and the man pages fit a terminal.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

pages=(README.md docs/*.md)

prose() {
	awk '/^```/ { code = !code; next } !code' "$1"
}

# As GitHub makes them from the headings.
anchors() {
	prose "$1" | sed -nE '/^#+ /{ s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p }' | tr '\n' ' '
}

broken_links() {
	local page target anchor
	local -A anchors_of

	for page in "${pages[@]}"; do
		anchors_of[${page##*/}]=" $(anchors "$page") "
	done
	for page in "${pages[@]}"; do
		while IFS='#' read -r target anchor; do
			: "${target:=${page##*/}}"
			[[ -e ${page%"${page##*/}"}$target && (-z $anchor || ${anchors_of[${target##*/}]-} == *" $anchor "*) ]] ||
				echo "$page: $target#$anchor"
		done < <(prose "$page" | grep -oP '\]\(\K(?!https:)[^)]+' | sort -u)
	done
}

pages_not_in_the_index() {
	local page

	for page in docs/*.md; do
		grep -q "^|.*]($page)" README.md || echo "$page"
	done
}

# Prints each C block's name, or else where it is.
c_samples() {
	awk 'first { print (/^\/\* .*\.c \*\/$/ ? $2 : name ? name : FILENAME ":" FNR); first = 0 }
		/^```c$/ { first = 1; next }
		{ name = /^<!-- sample / ? $3 : "" }' "${pages[@]}"
}

# samples.sh runs all the programs of its three pages. A test has to name any other sample.
untested_samples() {
	local name

	for name in $(c_samples) $(sed -n 's/^<!-- sample \(.*\) -->$/\1/p' "${pages[@]}"); do
		grep -qxF "/* $name */" README.md docs/{tutorial,tasks}.md ||
			grep -rqwF "${name%.c}" selftests/manual selftests/{host,imports,tls}/build.mk ||
			echo "$name"
	done
}

# Markdown that the conversion has missed.
leftovers() {
	grep -E '^\.TS|^\||^: |\]\(|<!--' "$KGMP_BUILD"/man/*.[1-7]
}

check "every link leads somewhere" equal "" "$(broken_links)"
check "every page is in the index" equal "" "$(pages_not_in_the_index)"
check "every sample has a test" equal "" "$(untested_samples)"
check "the step function is the example's" \
	contains "$(<examples/squares/squares.c)" "$(selftests/manual/sample step-function 2>&1)"
check "man pages have no tables or links" equal "" "$(leftovers 2>&1)"
check "they name each other instead" grep -qF 'see \fBkgmp(7)' "$KGMP_BUILD/man/kgmp.1"
finish
