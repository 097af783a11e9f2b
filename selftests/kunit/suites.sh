#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=debug cpus=2,8
#
# Runs the KUnit suites, and flattens their KTAP into one result per case. Loading
# the module succeeds even when cases fail, so only the results count.

set -euo pipefail

insmod "${KGMP_MODULE%/*}/kgmp_test.ko"

# A suite or a parameterized case also has a result of its own, after its parts.
echo "TAP version 13"
awk '
	FNR == 1 { suite = FILENAME; sub(/\/results$/, "", suite); sub(/.*\//, "", suite) }
	/^    (not )?ok / || /^ *not ok / || /^ *ok .*# SKIP/ {
		verdict = $1 == "not" ? "not ok" : "ok"
		failed += $1 == "not"
		sub(/^ *(not )?ok [0-9]+ /, "")
		print verdict, ++count, suite "." $0
		next
	}
	{ print "# " $0 }
	END { print "1.." count + 0; exit failed || !count }
' /sys/kernel/debug/kunit/*/results
