#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host
#
# kgmp build --native works with the tools that it exists for.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=selftests/libc/lib/compare.sh
. "$(dirname "$0")/lib/compare.sh"

source_dir="$scratch/a dir with spaces, é"
mkdir "$source_dir"
cat >"$source_dir/bugs.c" <<'EOC'
#include <kgmp/task.h>
#include <stdio.h>
#include <stdlib.h>

static int racy;

static void add(long amount)
{
	racy += amount;
}

static void overrun(char *block, long index)
{
	block[index] = 1;
}

int main(int argc, char **argv)
{
	if (argv[1][0] == 'r') {
		kgmp_go(add, 1L);
		racy++;
	} else if (argv[1][0] == 'o') {
		kgmp_go(overrun, (char *)malloc(8), 8L);
	} else if (argv[1][0] == 'p') {
		kgmp_panic("on purpose");
	}
	while (argv[1][0] == 'y')
		puts("y");
	return kgmp_sleep(30 * KGMP_SECOND);
}
EOC
cat >"$source_dir/order.c" <<'EOC'
#include <kgmp/task.h>

static int shared;

static void write_then_send(kgmp_chan c)
{
	shared = 1;
	kgmp_send(c, 0);
}

/* Both tasks call into kgmp between their accesses, but only with an argument on one channel. */
int main(int argc, char **argv)
{
	kgmp_chan used = kgmp_chan_make(1), other = kgmp_chan_make(1);
	long task = kgmp_go(write_then_send, used), value;

	while (argc == 1 && !kgmp_cancel(task))
		kgmp_sleep(KGMP_MILLISECOND);
	kgmp_send(other, 0);
	kgmp_recv(argc > 1 ? used : other, &value);
	return shared != 1;
}
EOC
cat >"$source_dir/wide.c" <<'EOC'
#include <kgmp/task.h>

struct wide {
	long words[8];
};

static struct wide add(kgmp_chan sum, long a, long b, long c)
{
	kgmp_send(sum, a + 10 * b + 100 * c);
	return (struct wide){ { a, b, c, [7] = a } };
}

int main(void)
{
	kgmp_chan sum = kgmp_chan_make(0);
	long value = 0;

	kgmp_go(add, sum, 1L, 2L, 3L);
	kgmp_recv(sum, &value);
	return value != 321;
}
EOC
cat >"$source_dir/thread.c" <<'EOC'
#include <kgmp/task.h>
#include <pthread.h>

/* As a library that the program is linked with would call it. */
__typeof__(pthread_create) __real_pthread_create;
static struct kgmp_waitgroup group;

static void *await(void *unused)
{
	return (void *)(long)kgmp_wg_wait(&group);
}

int main(void)
{
	pthread_t thread;
	void *result;

	kgmp_wg_add(&group, 1);
	__real_pthread_create(&thread, NULL, await, NULL);
	/* The state's lowest bit says that the thread is about to wait. */
	while (!(__atomic_load_n(&group.state, __ATOMIC_RELAXED) & 1))
		kgmp_yield();
	kgmp_wg_done(&group);
	return pthread_join(thread, &result) || result;
}
EOC
cat >"$source_dir/thread_tasks.c" <<'EOC'
#include <errno.h>
#include <kgmp/task.h>
#include <pthread.h>
#include <threads.h>

static kgmp_chan ids;

static void *posix(void *result)
{
	kgmp_send(ids, kgmp_self());
	pthread_exit(result);
}

static int c11(void *unused)
{
	kgmp_send(ids, kgmp_self());
	return kgmp_sleep(KGMP_FOREVER);
}

int main(void)
{
	pthread_t first;
	thrd_t second;
	void *result;
	int status;
	long id;

	ids = kgmp_chan_make(0);
	pthread_create(&first, NULL, posix, &id);
	if (kgmp_recv(ids, &id) || pthread_join(first, &result) || result != &id ||
	    kgmp_cancel(id) != -ESRCH)
		return 1;
	thrd_create(&second, c11, NULL);
	return kgmp_recv(ids, &id) || kgmp_cancel(id) || thrd_join(second, &status) ||
	       status != -ECANCELED;
}
EOC
cat >"$source_dir/import.c" <<'EOC'
#include <kgmp/kgmp.h>
#include <kgmp/task.h>

static struct kgmp *rt;

/* Natively an import is a plain call, so this function stands for one. */
static int send_as_host(kgmp_chan c)
{
	return kgmp_host_send(rt, c, 1, 0);
}

static long stays_itself(void)
{
	long id = kgmp_self();

	return !send_as_host(kgmp_chan_make(1)) && kgmp_self() == id;
}

int main(void)
{
	struct kgmp_job job = { .fn = (long)stays_itself };
	struct kgmp_result result;

	return kgmp_load(&rt, NULL, 0, NULL) || kgmp_call(rt, &job, &result) || result.value != 1;
}
EOC
export TSAN_OPTIONS=halt_on_error=1

# with SANITIZERS SOURCE ARGUMENT...: builds and runs it.
with() {
	kgmp build --native -D_GNU_SOURCE "-fsanitize=$1" -fno-sanitize-recover=all "$2" \
		-o "$scratch/program" && setarch -R "$scratch/program" "${@:3}"
}

is_clean() {
	same_output 42 "$programs/waits.native" -- with "$1" selftests/libc/tasks/waits.c
}

ends_with_its_reader() {
	timeout 60 "$scratch/bugs" yes | head -n 1
	equal 141 "${PIPESTATUS[0]}"
}

check "it builds under any path" kgmp build --native "$source_dir/bugs.c" -o "$scratch/bugs"
check "a panic exits with 2" exits 2 "panic: on purpose" "$scratch/bugs" panic
check "a broken stdout ends it" ends_with_its_reader
check "gdb stops in a task and shows its arguments" exits 0 "index=8) at " \
	gdb -nx -batch -ex "break overrun" -ex run --args "$scratch/bugs" overrun
check "gdb runs through cancels and deadlines" exits 0 "exited normally" \
	gdb -nx -batch -ex "handle SIGUSR1 SIGPIPE nostop" -ex run "$programs/waits.native"
check "AddressSanitizer finds an overrun" exits 1 "bugs.c:14" with address "$source_dir/bugs.c" overrun
check "ThreadSanitizer finds a race" exits 66 "global 'racy'" with thread "$source_dir/bugs.c" race
check "it does so across calls that order nothing" exits 66 "global 'shared'" with thread "$source_dir/order.c"
check "a channel does order accesses" with thread "$source_dir/order.c" ordered
check "a task's function may return a struct" with address,undefined "$source_dir/wide.c"
check "a thread that is no task can wait" with thread "$source_dir/thread.c"
check "a task's threads are tasks" with address,undefined "$source_dir/thread_tasks.c"
for sanitizers in address,undefined thread; do
	check "tasks end cleanly under $sanitizers" exits 0 "(THRD_EXIT): 9" \
		with "$sanitizers" selftests/libc/tasks/endings.c
done
check "an import may make the host's calls" with address,undefined "$source_dir/import.c"
check "the shim is clean under AddressSanitizer and UBSan" is_clean address,undefined
check "the shim is clean under ThreadSanitizer" is_clean thread
finish
