#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock cpus=2
#
# The benchmark runs, at a small size and with the peers that need no download.
# No check here looks at a timing.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

results=$scratch/wall.json
page=$scratch/performance.md
# One for each program and kind of contestant: the others take long to set up at any size.
cases=(chain pingpong roundtrip kernel-even echo-64 kv httpd timers-busy code-hash procs idle
	udp busy-echo-1)

driver() {
	/usr/bin/python3 -B selftests/bench/driver "$@"
}

measure() {
	driver measure --mode wall --runs 1 --shrink 100 --module "${KGMP_MODULE%/*}" \
		--without Go --without Redis --without nginx "$@"
}

has_every_case() {
	equal "$(printf '%s\n' "${cases[@]}" | sort)" \
		"$(awk -F '"' '$2 == "case" { print $4 }' "$results" | sort -u)"
}

refuses_wrong_result() {
	local job=$scratch/build/selftests/bench/programs/job

	install -D /dev/stdin "$job" <<<$'#!/bin/sh\necho ns=1 checksum=7'
	exits 1 "kgmp gave the checksum 7" \
		measure --build "$scratch/build" --json "$scratch/wrong.json" yield
}

runs_on_both_schedulers() {
	measure --build "$KGMP_BUILD" --json "$scratch/both.json" open-tmpfs >"$scratch/table" || return
	equal "shared private" "$(awk -F '"' '$2 == "scheduler" { print $4 }' "$scratch/both.json" | xargs)" &&
		equal 1 "$(grep -c '^| Open.*s |[^|]*x |.*s |[^|]*x |' "$scratch/table")"
}

rewrites_page() {
	cp docs/performance.md "$page" && driver page "$page" "$scratch" || return
	equal "$(grep -c '"case"' "$results")" \
		"$(sed -n '/^### Wall time/,/^<!--/p' "$page" | grep -v '^| \(Case \|--\)' | grep -c '^|')" &&
		equal "$(tail -n 3 docs/performance.md)" "$(tail -n 3 "$page")" &&
		contains "$(<"$scratch/performance/ratios.svg")" "round trip / io_uring"
}

check "every contestant gives the right result" measure --build "$KGMP_BUILD" --json "$results" \
	--without private "${cases[@]}"
check "the JSON has every case" has_every_case
check "a case runs on both kinds of scheduler" runs_on_both_schedulers
check "a wrong result fails the run" refuses_wrong_result
check "the page gets a row for each result, and a chart" rewrites_page
finish
