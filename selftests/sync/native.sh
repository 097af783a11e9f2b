#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host
#
# Scopes, sized channels and the calls that may give up pass the same cases in native builds.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# ThreadSanitizer, which they are built with, needs addresses that are not random.
passes() {
	exits 0 "all passed" setarch -R "$KGMP_BUILD/selftests/sync/tasks/$1.native"
}

child_returns() {
	cat >"$scratch/child.c" <<-END
		#include <kgmp/task.h>
		$1 child(void);
		long start(struct kgmp_scope *scope) { return kgmp_scope_go(scope, child); }
	END
	kgmp build --native "$scratch/child.c" -o "$scratch/child"
}

check "scopes" passes scopes
check "values" passes values
check "a child must return an int" exits 1 "a function that returns an int" child_returns void
finish
