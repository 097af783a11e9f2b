#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: quick=no timeout=1800
#
# SQLite, by its own configure and Makefile, shares a database with the native sqlite3.
. "$(dirname "$0")/lib/large.sh"

fixtures=$KGMP_TOP/selftests/ports/fixtures

run() {
	in_guest "$fixtures/sqlite-guest" "$("$KGMP_TOP/selftests/vm/kernel" stock)/root" \
		kgmp run writers.kgmp >transcript
}

says() { grep "^$1" transcript || ! cat transcript; }

check "the source" copy_source sqlite3 sqlite
cd sqlite || exit
cp "$fixtures/writers.c" .
# A write-ahead log needs a shared mapping of a file, which tasks cannot have.
check "configure and make" build_tasks_once -o sqlite_cfg.h -o sqlite3.h -o .libs/libsqlite3.a manifest.uuid '
	./configure CC="kgmp cc" --host=x86_64-linux-musl --disable-shared --disable-load-extension \
		--disable-tcl --disable-readline CFLAGS="-O2 -DSQLITE_OMIT_WAL -DSQLITE_MAX_MMAP_SIZE=0"
	make libsqlite3.la'
check "configure finds a function that tasks have" grep "^#define HAVE_FDATASYNC" sqlite_cfg.h
check "and not one that they lack" grep "undef HAVE_PREAD64" sqlite_cfg.h
check "a program links" build_tasks_once -o writers.kgmp writers.c manifest.uuid .libs/libsqlite3.a \
	'kgmp cc -O2 -I. writers.c -L.libs -lsqlite3 -pthread -o writers.kgmp'

check "it runs" run
check "four tasks write" says "crowd: done"
check "sqlite3 finds their rows" says "written: ok 40|820|200000$"
check "its lock stops tasks" says "tasks read under a native lock: database is locked"
check "which then see its row" says "tasks read after it: 41"
check "their read lock stops it" says "native writes under a read lock: .*database is locked"
check "and so does their write lock" says "native reads under a write lock: .*database is locked"
check "the owner is killed with the database half changed" says "killed: in mid-transaction"
check "sqlite3 finds it whole" says "recovered: ok 41|920|200001$"

check "the program links with Debian's library" cc -O2 -I. writers.c -l:libsqlite3.so.0 -pthread -o writers
check "it is measured without a soft lockup" measure "$fixtures/work.sql" ./writers writers.kgmp :memory:
check "its answers are the native ones" answers_agree
check "it loads within 10 s" starts_within 10
show_speeds
finish
