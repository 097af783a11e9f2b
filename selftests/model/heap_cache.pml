/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Two tasks allocate and free through two caches and one slot for a spare, while a third flushes.
 * No block has two holders, none is lost, and each cache's weight ends as that of its list.
 * A list is a set of bits. The spans are under a lock, so each visit to them is one step.
 */
#define CACHES 2
#define ALL 7
#define RUN 8

bool claimed[CACHES];
byte list[CACHES], weight[CACHES];
byte in_spans = ALL, in_use;
byte spare = RUN, in_pool;
byte ended;

#define lowest(set) ((set) & (256 - (set)))
#define count(set) (((set) & 1) + ((set) >> 1 & 1) + ((set) >> 2 & 1))

inline claim_any()
{
	do
	:: atomic { !claimed[cache] -> claimed[cache] = true; break }
	:: atomic { claimed[cache] -> cache = (cache + 1) % CACHES }
	od
}

inline claim_this()
{
#ifdef WITHOUT_CLAIM_IN_FLUSH
	skip
#else
	atomic { !claimed[cache] -> claimed[cache] = true }
#endif
}

inline use()
{
	atomic { assert(!(block & (in_use | in_spans | in_pool))); in_use = in_use | block }
}

inline push()
{
	seen = list[cache];
	atomic { list[cache] = seen | block; weight[cache]++; seen = 0; block = 0 }
	claimed[cache] = false
}

inline take_small()
{
	claim_any();
	seen = list[cache];
	if
	:: atomic { seen -> block = lowest(seen); list[cache] = seen - block; weight[cache]--; seen = 0 }
		claimed[cache] = false
	:: else ->
		claimed[cache] = false;
		atomic { block = lowest(in_spans); in_spans = in_spans - block }
	fi
}

inline take_spare()
{
	seen = spare;
#ifdef WITHOUT_CMPXCHG_OF_SPARE
	atomic { block = seen; spare = 0; seen = 0 }
#else
	atomic { block = (spare == seen -> seen : 0); spare = spare - block; seen = 0 }
#endif
}

active [2] proctype task()
{
	byte cache, block, seen, round;

	for (round : 1 .. 2) {
		if
		:: take_small()
		:: take_spare()
		fi;
		if
		:: block ->
			use();
			in_use = in_use - block;
			if
			:: atomic { block == RUN -> spare = RUN; block = 0 }
			:: else -> claim_any(); push()
			fi
		:: else
		fi
	}
	ended++
}

active proctype flush()
{
	byte cache, block;

	for (cache : 0 .. CACHES - 1) {
		claim_this();
		block = list[cache];
		list[cache] = 0;
		claimed[cache] = false;
		atomic { assert(!(block & (in_use | in_spans))); in_spans = in_spans | block }
		claim_this();
		atomic { weight[cache] = weight[cache] - count(block); block = 0 }
		claimed[cache] = false
	}
	atomic { in_pool = spare; spare = 0 }

	ended == 2;
	assert(list[0] + list[1] + in_spans == ALL && spare + in_pool == RUN);
	assert(weight[0] == count(list[0]) && weight[1] == count(list[1]))
}
