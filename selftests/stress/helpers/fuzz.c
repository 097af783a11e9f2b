// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: fuzz CALLS SEED
 *
 * Throws garbage at the module from both sides at once: traps from tasks that
 * scribble on their context and arena, and ioctls from the owner's threads. The
 * kernel's checkers are the oracle, along with the count of tasks that end.
 * Every other round is on a private scheduler, whose threads are careless too.
 */
#include <err.h>
#include <fcntl.h>
#include <kgmp/chan_ring.h>
#include <kgmp/memory.h>
#include <kgmp/tls_abi.h>
#include <kgmp/trap_io.h>
#include <kgmp/trap_sync.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "raw.h"
#include "release.h"
#include "../lib/careless.h"
#include "../lib/dice.h"
#include "../lib/letters.h"
#include "../lib/puppet.h"

#define PLAYGROUND (64 << 10) /* after the script: where most addresses point */
#define CALLS_PER_ROUND 10000
#define FIRST_UDP_FD 9
#define NR_CALLERS 2
#define NR_IOCTLS 24
#define ARGUMENT_WORDS 128

static int device;
static __u64 arena;
static atomic_long ioctls, accepted;
static long runs[2]; /* of tasks, on the shared scheduler and on private ones */
static long rounds_with_rings;
static long control_receipts;
static atomic_bool round_over;
static struct kgmp_ioc_attach sound_attach;

/* Mostly values that pass a first check, and now and then those that must not. */
static __u64 plausible(void)
{
	__u64 playground = arena + sizeof(struct script);

	switch (roll(12)) {
	case 0 ... 4:
		return roll(12);
	case 5 ... 6:
		return playground + roll(16) * 8;
	case 7:
		return playground + roll(2 * PLAYGROUND);
	case 8:
		return roll(1 << roll(22));
	case 9:
		return (1ULL << roll(64)) - roll(2);
	case 10:
		return -(__u64)roll(5000);
	default:
		return (__u64)roll(40) << 32 | roll(8);
	}
}

static __u32 pick_trap(void)
{
	for (;;) {
		__u32 trap = roll(100) ? roll(KGMP_TRAP_LIMIT + 1) : plausible();
		int ends_round = trap == KGMP_TRAP_PANIC || trap == KGMP_TRAP_EXIT;
		int spoils_round = trap == KGMP_TRAP_CLOSE || trap == KGMP_TRAP_STACK ||
				   trap == KGMP_TRAP_SHUTDOWN || trap == KGMP_TRAP_DEADLINE;
		int unused = trap > KGMP_TRAP_UNREAD && trap < KGMP_TRAP_SLEEP_UNTIL;

		if (!roll(ends_round ? 200 : spoils_round || unused ? 8 : 1))
			return trap;
	}
}

/* A few, so that tasks meet in them. They lie past the words and the cases of rewrite(). */
static __u64 pick_scope(void)
{
	return arena + sizeof(struct script) + 1024 + roll(8) * sizeof(struct kgmp_scope_words);
}

/* The state of one of a few rings, which overlap, and cross into the next page. */
static __u64 *pick_ring(void)
{
	return (__u64 *)((arena + sizeof(struct script) + 8192) & ~4095ULL) - 1 - roll(4);
}

/* Past the playground, where pages come and go. */
static __u64 pick_loose_page(void)
{
	return ((arena + sizeof(struct script) + PLAYGROUND) & -(__u64)KGMP_POOL_PAGE) +
	       (__u64)roll(64) * KGMP_POOL_PAGE;
}

/* They lie past the rings. */
static struct letters *the_letters(void)
{
	return (struct letters *)(arena + sizeof(struct script) + 16384);
}

static __u32 pick_plain_maker(void)
{
	return roll(2) ? KGMP_TRAP_CHAN_MAKE : KGMP_TRAP_CHAN_MAKE_RING;
}

/* Any count and head, with any flags; or just garbage. */
static __u64 garbled_ring_state(void)
{
	return roll(4) ? plausible() << KGMP_CHAN_RING_HEAD_SHIFT | roll(8) * KGMP_CHAN_RING_HELD |
				 roll(12) :
			 plausible();
}

/* For traps whose first checks plausible() would seldom pass. */
static void aim(struct move *move)
{
	__u64 *args = move->context.args;

	switch (move->trap) {
	case KGMP_TRAP_CHAN_MAKE_SIZED:
		args[0] = 1 + roll(1 << roll(14));
		args[1] = roll(4);
		break;
	case KGMP_TRAP_CHAN_MAKE_RING:
		args[0] = 1 + roll(4);
		args[1] = (__u64)pick_ring();
		args[2] = 1 << (roll(4) ? 2 : roll(16));
		args[3] = arena + sizeof(struct script); /* the permits lie over all the rest */
		break;
	case KGMP_TRAP_SEND_VALUE:
	case KGMP_TRAP_RECV_VALUE:
		move->recall = KGMP_TRAP_CHAN_MAKE_SIZED + 1;
		args[1] = arena + sizeof(struct script) + roll(PLAYGROUND);
		break;
	case KGMP_TRAP_TRY_SEND:
	case KGMP_TRAP_TRY_RECV:
		move->recall = pick_plain_maker() + 1;
		break;
	case KGMP_TRAP_SCOPE_SPAWN:
		args[5] = pick_scope();
		break;
	case KGMP_TRAP_SCOPE_CANCEL:
		args[0] = pick_scope();
		args[1] = roll(2);
		break;
	case KGMP_TRAP_WAIT:
		args[0] = pick_scope();
		args[1] = 0;
		args[2] = 0;
		args[3] = roll(2) ? KGMP_WAIT_SCOPE : KGMP_WAIT_MUTEX;
		args[4] = roll(8);
		break;
	case KGMP_TRAP_HOST:
		args[0] = roll(4) * KGMP_HOST_INTERRUPTIBLE; /* with or without KGMP_HOST_ON_FD */
		args[1] = roll(12);
		break;
	case KGMP_TRAP_FORWARD:
	case KGMP_TRAP_SPLICE:
		args[0] = roll(11);
		args[1] = roll(11);
		args[3] = roll(4);
		break;
	case KGMP_TRAP_RECVMMSG:
	case KGMP_TRAP_SENDMMSG:
		args[0] = roll(4) ? FIRST_UDP_FD + roll(2) : roll(9);
		args[1] = (__u64)the_letters();
		args[2] = 1 + roll(NR_LETTERS);
		args[3] = roll(4) ? 0 : 1 << roll(15);
		args[4] = !roll(4);
		args[5] = roll(8) ? 0 : roll(100);
		break;
	case KGMP_TRAP_UNREAD:
	case KGMP_TRAP_WRITEV_WHOLE:
		args[0] = roll(11);
		args[1] = (__u64)the_letters()->parts;
		args[2] = roll(NR_LETTERS + 1);
		break;
	case KGMP_TRAP_PIPE_PEEK:
	case KGMP_TRAP_PIPE_SKIP:
		args[0] = roll(2);
		break;
	case KGMP_TRAP_PAGES_GET:
	case KGMP_TRAP_PAGES_GET_AT:
	case KGMP_TRAP_PAGES_PUT:
	case KGMP_TRAP_MEMORY:
		args[0] = (1ULL + roll(roll(4) ? 2 : 100)) * KGMP_POOL_PAGE;
		args[1] = roll(8) ? KGMP_MEMORY_HEAP : roll(KGMP_MEMORY_KINDS);
		args[2] = pick_loose_page();
		break;
	case KGMP_TRAP_COUNT_USE:
		args[0] = roll(KGMP_MEMORY_KINDS);
		args[1] = pick_loose_page();
		break;
	case KGMP_TRAP_TLS_ATTACH:
		args[0] = roll(10);
		args[1] = KGMP_TLS_KERNEL_1_2 + roll(3);
		break;
	case KGMP_TRAP_MEMORY_STATS:
		args[0] = arena + sizeof(struct script) + roll(PLAYGROUND);
		break;
	case KGMP_TRAP_PRIORITY:
		args[0] = (long)roll(3) - 1;
		break;
	}
}

static void write_move(struct move *move)
{
	__u64 words[sizeof(move->context) / sizeof(__u64)];

	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++)
		words[i] = plausible();
	memcpy(&move->context, words, sizeof(words));
	move->trap = pick_trap();
	move->context.pc = move->trap + 1;
	move->recall = 0;
	if (move->trap > KGMP_TRAP_CHAN_MAKE && move->trap <= KGMP_TRAP_RECV && roll(8))
		move->recall = pick_plain_maker() + 1;
	if (move->trap == KGMP_TRAP_CANCEL && roll(8))
		move->recall = KGMP_TRAP_SPAWN + 1;
	if (move->trap == KGMP_TRAP_STACK && roll(16))
		move->context.args[0] = roll(8192);
	if (move->trap == KGMP_TRAP_SELECT && roll(4))
		move->context.args[0] = arena + sizeof(struct script) + 256;
	if (roll(4))
		aim(move);
	if (move->trap >= KGMP_TRAP_READ && move->trap <= KGMP_TRAP_FSTAT && roll(2)) {
		move->context.args[0] = roll(10);
		move->context.args[1] = roll(4) ? arena + sizeof(struct script) + roll(64) * 8 :
						  pick_loose_page();
	}
	move->target = roll(8) ? sizeof(struct script) + roll(PLAYGROUND) : roll(UINT32_MAX);
	move->garbage = plausible();
	if (!roll(8)) {
		move->target = (__u64)pick_ring() - arena;
		move->garbage = garbled_ring_state();
	}
}

/* Changes the script, and what the traps' arguments point at, under the running tasks. */
static void rewrite(struct script *script, int moves)
{
	__u64 *words = (__u64 *)(script + 1);
	struct kgmp_select_case *cases = (struct kgmp_select_case *)(words + 32);

	control_receipts += letters_got_control(the_letters());
	letters_rewrite(the_letters());
	for (int i = 0; i < moves; i++) {
		__u32 maker = roll(3) ? pick_plain_maker() : KGMP_TRAP_CHAN_MAKE_SIZED;

		write_move(&script->moves[moves == PUPPET_MOVES ? (__u32)i : roll(PUPPET_MOVES)]);
		words[roll(32)] = plausible();
		*pick_ring() = garbled_ring_state();
		cases[roll(12)] = (struct kgmp_select_case){
			.op = (1 + roll(4)) | (roll(4) ? 0 : KGMP_SELECT_PLAIN),
			.fd = roll(12),
			.chan = script->results[maker + 1] - roll(3),
			.value = (__s64)plausible(),
		};
	}
}

/* Those that wait are rare, since a caller may then be gone for the round. */
static unsigned long pick_request(void)
{
	static const unsigned long quick[] = {
		KGMP_IOC_ATTACH, KGMP_IOC_GROW,	   KGMP_IOC_SUBMIT,	  KGMP_IOC_REPLY,
		KGMP_IOC_DUP_IN, KGMP_IOC_DUP_OUT, KGMP_IOC_CANCEL,	  KGMP_IOC_TASKS,
		KGMP_IOC_STATUS, KGMP_IOC_STATS,   KGMP_IOC_MEMORY_STATS,
	};

	if (!roll(1000))
		return KGMP_IOC_CALL;
	if (!roll(30))
		return KGMP_IOC_WAIT;
	if (!roll(20))
		return roll(2) ? KGMP_IOC_WORK : KGMP_IOC_MONITOR;
	if (!roll(10))
		return _IOC(roll(4), KGMP_IOC_MAGIC, roll(NR_IOCTLS), roll(ARGUMENT_WORDS * 8));
	return quick[roll(sizeof(quick) / sizeof(*quick))];
}

static void garbled_ioctl(void)
{
	unsigned long request = pick_request();
	__u64 argument[ARGUMENT_WORDS] = {};
	void *address = argument;
	int result;

	for (size_t i = 0; i < _IOC_SIZE(request) / 8 && roll(16); i++)
		argument[i] = plausible();
	if (roll(2))
		argument[1] = (__u64)(8 * roll(10)) << 32 | roll(4); /* a count and a stride */
	if (_IOC_NR(request) == _IOC_NR(KGMP_IOC_SHUTDOWN) && roll(200))
		return;
	/* Tasks must not get hold of our output. */
	if (_IOC_NR(request) == _IOC_NR(KGMP_IOC_DUP_IN) && (__u32)argument[0] <= STDERR_FILENO)
		return;
	/* That would close one of our descriptors. careless.c moves those that it can spare. */
	if (_IOC_NR(request) == _IOC_NR(KGMP_IOC_WORK))
		argument[offsetof(struct kgmp_ioc_work, flags) / 8] &= ~(__u64)KGMP_WORK_MOVE_FD;
	else if (!roll(50))
		address = (void *)plausible();
	result = raw_ioctl(device, request, address);
	if (result >= 0 && _IOC_NR(request) == _IOC_NR(KGMP_IOC_DUP_OUT))
		close(result);
	accepted += result >= 0;
	ioctls++;
}

/* On a file of its own, since one that has a runtime refuses before it looks at any field. */
static void garbled_attach(void)
{
	struct kgmp_ioc_attach attach = sound_attach;
	__u32 garbage = plausible();
	int file = open(KGMP_DEVICE, O_RDWR);

	attach.flags = roll(9) ^ KGMP_ATTACH_RELEASE;
	attach.procs = roll(4);
	memcpy((__u32 *)&attach + roll(sizeof(attach) / sizeof(garbage)), &garbage,
	       sizeof(garbage));
	accepted += raw_ioctl(file, KGMP_IOC_ATTACH, &attach) >= 0;
	ioctls++;
	close(file);
}

/* A signal takes the thread out of it. The next call goes back to that task, or to a wrong one. */
static void resumable_call(void)
{
	static __thread __s64 left_task;
	struct kgmp_ioc_call call = {
		.fn = 1,
		.flags = KGMP_CALL_RESUMABLE | (roll(4) ? KGMP_CALL_HERE : 0),
		.task = roll(8) ? left_task : (__s64)plausible(),
	};
	int result = raw_ioctl(device, KGMP_IOC_CALL, &call);

	left_task = result == -EINTR && roll(2) ? call.task : 0;
	accepted += result >= 0;
	ioctls++;
}

static void *make_ioctls(void *seed)
{
	seed_dice((long)seed);
	while (!round_over) {
		if (!roll(100))
			garbled_attach();
		else if (!roll(30))
			resumable_call();
		else
			garbled_ioctl();
	}
	return NULL;
}

static void *serve_host_calls(void *seed)
{
	struct kgmp_ioc_request request;
	int err;

	seed_dice((long)seed);
	while ((err = raw_ioctl(device, KGMP_IOC_REQUEST, &request)) != -ESHUTDOWN) {
		if (!err && roll(8))
			raw_ioctl(device, KGMP_IOC_REPLY,
				  &(struct kgmp_ioc_reply){ request.id, plausible() });
	}
	return NULL;
}

static void hand_in(int fd)
{
	struct kgmp_ioc_dup dup = { .fd = fd };

	if (raw_ioctl(device, KGMP_IOC_DUP_IN, &dup) < 0)
		errx(1, "cannot hand in a descriptor");
	close(fd);
}

/* Each is connected to another of these, so an address in a trap leads nowhere else. */
static void hand_in_descriptors(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);
	int fds[6];

	if (bind(listener, (void *)&address, size) || listen(listener, 1) ||
	    getsockname(listener, (void *)&address, &size) ||
	    connect(client, (void *)&address, size) || pipe(fds) ||
	    socketpair(AF_UNIX, SOCK_STREAM, 0, fds + 2) ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET, 0, fds + 4))
		err(1, "descriptors");
	for (int i = 0; i < 6; i++)
		hand_in(fds[i]);
	hand_in(listener);
	hand_in(client);
	hand_in(memfd_create("fuzz", 0));
	letters_make_sockets(fds);
	hand_in(fds[0]);
	hand_in(fds[1]);
}

static void attach(bool is_private)
{
	static const struct kgmp_first_stack first_stacks[] = { { 1, 64 }, { 2, 192 }, { 3, 128 } };
	int map = raw_arena(&arena);
	struct kgmp_ioc_grow grow = { .size = sizeof(struct script) + PLAYGROUND };

	sound_attach = (struct kgmp_ioc_attach){
		.version = KGMP_STEP_VERSION,
		.flags = roll(2) | KGMP_ATTACH_RELEASE | (is_private ? KGMP_ATTACH_PRIVATE : 0),
		.procs = is_private ? 1 + roll(get_nprocs()) : 0,
		.prog_fd = puppet_load(map),
		.first_stack = KGMP_SEGMENT_MIN << roll(4),
		.max_tasks = roll(2) ? 200 : 20000,
		.max_blocking = 1 + roll(8),
		.max_chans = 500,
		.max_chan_capacity = 1000,
		.max_fds = 64,
		.first_stacks = (uintptr_t)first_stacks,
		.nr_first_stacks = roll(4),
		.first_stack_stride = sizeof(first_stacks[0]),
		.release_fd = release_program_load(map),
		.max_memory = roll(3) ? 0 : grow.size + (128 << 10) + roll(1 << 20),
	};
	device = open(KGMP_DEVICE, O_RDWR);
	if (ioctl(device, KGMP_IOC_ATTACH, &sound_attach) || ioctl(device, KGMP_IOC_GROW, &grow))
		err(1, "attach");
	close(map);
	hand_in_descriptors();
}

/* Keeps tasks coming and the callers out of their waits, until the runtime ends or has had enough. */
static void stir(struct script *script, pthread_t *callers)
{
	struct kgmp_job jobs[16] = { [0 ... 15] = { .fn = 1 } };
	struct kgmp_result results[64];
	struct kgmp_ioc_submit submit = { (__u64)jobs, 16, sizeof(*jobs) };
	struct kgmp_ioc_wait wait = { (__u64)results, 64, sizeof(*results), 0 };
	__u64 enough = ioctls + CALLS_PER_ROUND;

	for (int turn = 0; turn < 200 && script->steps + ioctls < enough; turn++) {
		if (raw_ioctl(device, KGMP_IOC_SUBMIT, &submit) == -ESHUTDOWN)
			break;
		rewrite(script, 64);
		for (int i = 0; i < NR_CALLERS; i++)
			pthread_kill(callers[i], SIGUSR1);
		usleep(2000);
		raw_ioctl(device, KGMP_IOC_CANCEL, &(struct kgmp_ioc_cancel){ jobs[roll(16)].id });
		raw_ioctl(device, KGMP_IOC_WAIT, &wait);
	}
}

/* Returns how many traps were made. */
static long play_round(bool is_private)
{
	struct kgmp_stats stats;
	struct kgmp_ioc_stats query = { (__u64)&stats, sizeof(stats), KGMP_ALL_PROCS };
	pthread_t threads[NR_CALLERS + 1];
	struct script *script;
	long steps;

	attach(is_private);
	script = (struct script *)arena;
	rewrite(script, PUPPET_MOVES);
	round_over = false;
	for (int i = 0; i <= NR_CALLERS; i++)
		pthread_create(&threads[i], NULL, i < NR_CALLERS ? make_ioctls : serve_host_calls,
			       (void *)(long)roll(UINT32_MAX));
	if (is_private)
		careless_start(device, roll(UINT32_MAX));
	stir(script, threads);
	round_over = true;
	if (ioctl(device, KGMP_IOC_SHUTDOWN))
		err(1, "the tasks do not end");
	for (int i = 0; i <= NR_CALLERS; i++)
		pthread_join(threads[i], NULL);
	if (is_private)
		careless_join();
	if (ioctl(device, KGMP_IOC_STATS, &query) || stats.spawned != stats.exited)
		errx(1, "%ld tasks started and %ld ended", stats.spawned, stats.exited);
	/* The garbage may have landed on the count. */
	steps = script->steps < 100 * CALLS_PER_ROUND ? (long)script->steps : 0;
	runs[is_private] += stats.runs;
	rounds_with_rings += !!(script->results[KGMP_TRAP_CHAN_MAKE_RING + 1] & KGMP_CHAN_HAS_RING);
	close(sound_attach.prog_fd);
	close(sound_attach.release_fd);
	close(device);
	munmap(script, RAW_ARENA_SIZE);
	return steps;
}

static void ignore(int signal __attribute__((unused)))
{
}

int main(int argc, char **argv)
{
	long calls, traps = 0;

	if (argc != 3)
		errx(2, "usage: fuzz CALLS SEED");
	calls = atol(argv[1]);
	seed_dice(atol(argv[2]));
	closefrom(STDERR_FILENO + 1);
	letters_isolate();
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = ignore }, NULL);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 16 << 20, 16 << 20 });
	for (bool is_private = false; traps + ioctls < calls || is_private;
	     is_private = !is_private) {
		traps += play_round(is_private);
		printf("%ld traps, %ld ioctls, %ld of them accepted\n", traps, (long)ioctls,
		       (long)accepted);
		fflush(stdout);
	}
	printf("%ld shared runs, %ld private runs, %ld host calls on Ms\n", runs[false], runs[true],
	       careless_host_calls());
	printf("%ld rounds made rings\n", rounds_with_rings);
	printf("%ld times control messages had come\n", control_receipts);
	return 0;
}
