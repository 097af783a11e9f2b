/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * stall.c and tick.c, for one P. An M takes it up just as its tick is about to stop, and makes a
 * call that may never return. One stall is enough to hold the group back. Meanwhile another M
 * picks a G of that group, and the group may be drained.
 *
 * What a section under the scheduler's lock changes is one step.
 */
bool has_m, ticking = true;
byte call;
bool stalled, held_back, stopping;
byte nr_stalled, held;

/* Not in the module. */
bool stuck;

inline release_held()
{
	atomic { held_back = nr_stalled > 0; held = 0 }
}

inline count_stall()
{
	stalled = true;
	nr_stalled++;
	held_back = true
}

active proctype tick()
{
	byte seen;

end:	do
	:: ticking && !has_m ->
#ifdef WITHOUT_SECOND_LOOK_AT_M
		ticking = false
#else
		atomic { ticking = has_m }
#endif
	:: atomic { ticking && call & 1 -> seen = call }
		if
#ifdef WITHOUT_LOCK_IN_RETAKE
		:: atomic { call == seen -> call++ } atomic { count_stall() }
#else
		:: atomic { call == seen -> call++; count_stall() }
#endif
		:: else
		fi
	od
}

active proctype caller()
{
	bool was_last;

	has_m = true;
	if
	:: !ticking -> ticking = true
	:: else
	fi;
	call++;
	if
	:: stuck = true
	:: atomic { call == 1 -> call++ }
	:: call != 1 ->
		atomic { was_last = stalled; nr_stalled = nr_stalled - stalled; stalled = false }
		if
		:: was_last -> release_held()
		:: else
		fi
	fi
}

/* execute() and kgmp_hold_back(). */
active proctype picker()
{
	if
	:: held_back ->
#if defined(WITHOUT_SECOND_LOOK_AT_STALLS)
		held = !stopping
#elif defined(WITHOUT_LOOK_AT_STOP)
		held = nr_stalled > 0
#else
		held = nr_stalled > 0 && !stopping
#endif
	:: else
	fi
}

active proctype drain()
{
	if
	:: stopping = true; release_held()
	:: true
	fi
}

init
{
	timeout;
	assert(!(call & 1));
	assert(nr_stalled == stuck);
	assert(!held || stuck && !stopping)
}
