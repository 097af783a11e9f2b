#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The lint of the module's directories refuses each kind of breach.

. "$(dirname "$0")/../lib/tap.sh"

cd "$scratch" || exit

# lint DIRECTORY LINE...
lint() {
	mkdir -p "module/$1"
	printf '%s\n' "${@:2}" >"module/$1/file.c"
	"$KGMP_TOP/scripts/check-layers" "module/$1/file.c"
}

# Prints the directories that DIRECTORY may include.
reach_of() {
	local header

	for header in sched/step.h {sync,io,runtime,trap,dev,debug,tests}/any.h; do
		lint "$1" "#include \"$header\"" 2>/dev/null && echo "${header%/*}"
	done | xargs
}

while read -r directory reach; do
	check "$directory includes only $reach" equal "$reach" "$(reach_of "$directory")"
done <<-END
	sched sched
	sync sched sync
	io sched io
	runtime sched sync io runtime
	trap sched sync io runtime trap
	dev sched sync io runtime trap dev
	debug sched sync io runtime trap debug
	tests sched sync io runtime trap dev debug tests
END

check "a breach is named with its line" exits 1 "module/io/file.c:2: io may not include sync/chan.h" \
	lint io '#include <linux/sched/mm.h>' '#include <sync/chan.h>'
check "a relative path is no way round" exits 1 "from the top" lint io '#include "../dev/ioctl.h"'
check "a new directory needs a place" exits 1 "give net its place" lint net ''
check "the scheduler's own headers are closed" exits 1 "scheduler's own" \
	lint trap '#include "sched/sched.h"'
check "a G's M is closed" exits 1 "an M or a P" lint trap 'task->g.m->alarm = 0;'
check "a P that was handed over is closed" exits 1 "file.c:2: only the scheduler" \
	lint runtime 'void f(struct kgmp_m *m, struct kgmp_p *proc)' 'proc->id++;'
check "it may be passed on" lint runtime 'void f(struct kgmp_p *p)' 'g(p, map->size);'
check "debug may look" lint debug '#include "sched/sched.h"' 'show(p->m->id);'
check "make lint runs it" exits 0 "check-layers module/io/file.c" \
	make -n -C "$KGMP_TOP" lint FILES=module/io/file.c
finish
