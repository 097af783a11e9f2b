/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hand-off and retake: no P has two owners, none is lost, and every G runs even
 * if a call never returns. There are two Gs, and sysmon may make a third M.
 *
 * Either one G makes a call and the other arrives at any moment, or with
 * TWO_CALLS both are there from the start, and both may call.
 */
#ifdef TWO_CALLS
#define NR_CALLS 2
#else
#define NR_CALLS 1
#endif
#define NR_MS 3
/* wakeup.pml covers what can happen in the middle of one. */
#define SEARCH atomic
#include "scheduler.pml"
#include "calls.pml"

byte calls_left = NR_CALLS;
bool stuck;

inline sleep()
{
	if
	:: atomic { !stuck -> stuck = true } goto end_for_ever
	:: true
	fi
}

inline blocking_call()
{
	atomic { old_p = held; held = NONE }
	hand_off(old_p);
	sleep();
	take_idle()
}

inline execute()
{
	if
	:: atomic { calls_left -> calls_left-- }
		if
		:: blocking_call()
		:: begin_call(); sleep(); end_call()
		fi;
		atomic { old_p = 0; mark = 0 }
	:: true
	fi
}

proctype M(byte self)
{
	byte held, found, old_p, mark;
	bool had_work;

	m_main();
end_for_ever:
	false
}

proctype sysmon()
{
end:	d_step { starved[0] || starved[1] -> shelve(NR_MS - 1) }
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
			ring[0] = NR_CALLS;
			give(0, 0, false);
			resident[1] = 1
		}
		run M(0);
		run M(1);
		run M(2);
		run tick();
		run sysmon();
#ifndef TWO_CALLS
		run waker()
#endif
	}
	timeout;
	assert(!QUEUED);
	assert(NR_IDLE == NR_PS && !nr_spinning)
}
