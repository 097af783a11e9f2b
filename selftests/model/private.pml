/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A private scheduler's Ms, which a signal takes out of their sleep, or an errand away from their
 * P. One that has left for user space may never come back, and no new M can be made.
 *
 * A G must still run if any M is asleep in the scheduler. With DRAIN it must run in any case,
 * because the drain's thread serves as a last M.
 */
#ifdef WITHOUT_LAST_M_WITHDRAWING
#define DRAIN
#endif
/* The Ms that are threads of the process. */
#ifdef DRAIN
#define NR_THREADS 1
#else
#define NR_THREADS 2
#endif
#define NR_MS 2
#define SEARCH atomic
#include "scheduler.pml"
#include "calls.pml"

/* Reasons to leave that are yet to come, and the Ms that have left for good. */
byte departures = 2;
byte gone;

inline withdraw()
{
	d_step {
		spare[self] = false;
		for (count : 0 .. NR_PS - 1) {
			resident[count] = (resident[count] == self -> NONE : resident[count])
		}
	}
}

inline user_space()
{
	if
	:: atomic { gone++; goto end_for_ever }
	:: true
	fi
}

/* The end of kgmp_private_work(), and the next kgmp_private_enter(). */
inline leave_with_p()
{
	begin_call();
	user_space();
	end_call();
	atomic { old_p = 0; mark = 0 }
}

inline execute()
{
	if
	:: atomic { self < NR_THREADS && departures -> departures-- } leave_with_p()
	:: true
	fi
}

proctype M(byte self)
{
	byte held = NONE, found, old_p, mark;
	bool had_work;

end_asleep:
	do
	:: if
		:: atomic { given[self] != NONE -> take_given() }
		:: atomic { departures && given[self] == NONE -> departures-- }
			withdraw();
#ifndef WITHOUT_LOOK_AFTER_WITHDRAWING
			take_given()
#endif
		fi;
		if
		:: held != NONE -> schedule()
		:: else -> user_space(); d_step { shelve(self) }
		fi
	od;
end_for_ever:
	false
}

/* help_drain(), which is called for as long as a G is left. */
proctype last_M(byte self)
{
	byte held = NONE, found, old_p, mark;
	bool had_work;

end:	do
	:: starved[0] || starved[1] ->
		d_step { shelve(self) }
		do
		::
#ifndef WITHOUT_LAST_M_WITHDRAWING
			withdraw();
#endif
			take_given();
			if
			:: held != NONE -> schedule()
			:: else -> break
			fi
		od
	od;
end_for_ever:
	false
}

proctype waker()
{
	if
	:: global_put()
	:: inbox_put(0)
	fi
}

init
{
	atomic {
		d_step {
			awake[0] = true;
			ring[0] = 1;
			give(0, 0, false)
		}
		run M(0);
#ifdef DRAIN
		run last_M(1);
#else
		resident[1] = 1;
		run M(1);
#endif
		run tick();
		run waker()
	}
	timeout;
#ifdef DRAIN
	assert(given[1] == NONE);
	assert(!QUEUED)
#else
	assert(!QUEUED || gone == NR_THREADS)
#endif
}
