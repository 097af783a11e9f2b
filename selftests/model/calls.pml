/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What handoff.pml and private.pml share: an M that leaves its P for a call, and the tick that
 * takes the P from it. An M has the variables @old_p and @mark.
 */
byte call[NR_PS];

/* The look is under the lock, but those who queue a G do not take that. */
inline hand_off(p)
{
	if
	:: ring[p] || inbox[p] || global -> d_step { owners[p]--; staff(p, false) }
	:: else -> d_step { owners[p]--; awake[p] = false }
	fi;
#ifndef WITHOUT_LOOK_AFTER_HAND_OFF
	look_again(p)
#endif
}

inline take_idle()
{
	d_step {
		if
		:: starved[old_p] -> starved[old_p] = false; held = old_p
		:: else ->
			pick_idle(old_p);
			held = some_p;
			if
			:: held != NONE && resident[held % NR_PS] != NONE ->
				some_m = resident[held];
				resident[held] = NONE;
				shelve(some_m)
			:: else
			fi
		fi;
		if
		:: held != NONE -> awake[held] = true; own(held)
		:: else
		fi
	}
	look_for_work(NONE)
}

/* While the word is odd, the P is nobody's. */
inline begin_call()
{
	atomic { old_p = held; held = NONE; owners[old_p]--; call[old_p]++; mark = call[old_p] }
}

inline end_call()
{
	if
#ifdef WITHOUT_CMPXCHG_IN_CALL_END
	:: call[old_p] == mark -> atomic { call[old_p] = mark + 1; held = old_p; own(held) }
#else
	:: atomic { call[old_p] == mark -> call[old_p]++; held = old_p; own(held) }
#endif
	:: else -> take_idle()
	fi
}

/* It may take the P of any M in a call: that the M has stalled is only a hint. */
proctype tick()
{
	byte p, seen, found;

end:	do
	:: atomic {
			if
			:: call[0] & 1 -> p = 0
			:: call[1] & 1 -> p = 1
			fi;
			seen = call[p]
		}
		if
#ifdef WITHOUT_CMPXCHG_IN_RETAKE
		:: atomic { call[p] = seen + 1; own(p) } hand_off(p)
#else
		:: atomic { call[p] == seen -> call[p]++; own(p) } hand_off(p)
		:: else
#endif
		fi;
		atomic { p = 0; seen = 0 }
	od
}
