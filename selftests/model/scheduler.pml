/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What wakeup.pml, handoff.pml and private.pml share: idle.c, and an M's search for a G.
 * Each inline is the function of that name.
 *
 * Gs are only counted. What a section under the scheduler's lock changes is one
 * step, and so is each other access to a queue or a count. No tick wakes a spinner,
 * which would hide a lost wake-up, and there is no runnext, which is outside the protocol.
 *
 * The including file defines NR_MS, execute(), and SEARCH: as "atomic" to make
 * each search of the queues one step, else as nothing.
 */
#define NR_PS 2
#define NONE 255
#define OTHER(p) (1 - (p))

byte global, ring[NR_PS], inbox[NR_PS];
byte nr_spinning;
bool awake[NR_PS], starved[NR_PS];
byte resident[NR_PS] = NONE;

bool spare[NR_MS], spinning[NR_MS];
byte given[NR_MS] = NONE;

/* Not in the module: how many threads believe that they own each P. */
byte owners[NR_PS];

#define NR_IDLE (!awake[0] + !awake[1])
#define QUEUED (global + ring[0] + ring[1] + inbox[0] + inbox[1])

/* Scratch, for use within one step. */
hidden byte some_m, some_p, count;

inline own(p)
{
	owners[p]++;
	assert(owners[p] == 1)
}

inline give(p, m, spins)
{
	assert(given[m] == NONE);
	spinning[m] = spins;
	given[m] = p;
	own(p)
}

inline staff(p, spins)
{
	some_m = resident[p];
	resident[p] = NONE;
	for (count : 0 .. NR_MS - 1) {
		if
		:: some_m == NONE && spare[count] -> some_m = count; spare[count] = false
		:: else
		fi
	}
#ifndef WITHOUT_LOOK_AT_OTHER_RESIDENTS
	if
	:: some_m == NONE -> some_m = resident[OTHER(p)]; resident[OTHER(p)] = NONE
	:: else
	fi;
#endif
	if
	:: some_m != NONE -> give(p, some_m, spins)
	:: else -> nr_spinning = nr_spinning - spins; starved[p] = true
	fi
}

inline shelve(m)
{
	if
	:: starved[0] || starved[1] ->
		count = (starved[0] -> 0 : 1);
		starved[count] = false;
		nr_spinning++;
		give(count, m, true)
	:: else -> spare[m] = true
	fi
}

/* Sets some_p to @preferred if that is idle, else as pick_idle() does. */
inline pick_idle(preferred)
{
	if
	:: preferred != NONE && !awake[preferred % NR_PS] -> some_p = preferred
	:: else ->
		if
		:: !awake[0] && (awake[1] || resident[0] != NONE) -> some_p = 0
		:: else -> some_p = (awake[1] -> NONE : 1)
		fi
	fi
}

inline start_spinner(preferred)
{
	if
	:: atomic { !nr_spinning -> nr_spinning = 1 }
		d_step {
			pick_idle(preferred);
			if
			:: some_p != NONE -> awake[some_p] = true; staff(some_p, true)
			:: else -> nr_spinning--
			fi
		}
	:: else
	fi
}

inline wake_spinner()
{
	if
	:: NR_IDLE -> start_spinner(NONE)
	:: else
	fi
}

inline kick(p)
{
	if
	:: awake[p] -> wake_spinner()
	:: else ->
		d_step {
			if
			:: !awake[p] -> awake[p] = true; staff(p, false)
			:: else
			fi
		}
	fi
}

/* Uses the caller's @found. */
inline look_for_work(idled)
{
	if
	:: NR_IDLE ->
		if
		:: !nr_spinning ->
			SEARCH {
				found = global > 0;
				found = found || awake[0] && ring[0];
				found = found || awake[0] && inbox[0];
				found = found || awake[1] && ring[1];
				found = found || awake[1] && inbox[1]
			}
			if
			:: atomic { found -> found = 0 } start_spinner(idled)
			:: else
			fi
		:: else
		fi
	:: else
	fi
}

inline look_again(idled)
{
#ifndef WITHOUT_LOOK_AT_MAIL
	if
	:: inbox[idled] -> kick(idled)
	:: else
	fi;
#endif
	look_for_work(idled)
}

inline stop_spinning()
{
	atomic { spinning[self] = false; nr_spinning-- }
#ifndef WITHOUT_LOOK_AFTER_SPINNING
	look_for_work(NONE)
#endif
}

inline go_idle()
{
	d_step {
		owners[held]--;
		awake[held] = false;
		nr_spinning = nr_spinning - spinning[self];
		spinning[self] = false;
		if
		:: starved[0] || starved[1] -> shelve(self)
		:: else -> resident[held] = self
		fi
	}
#ifndef WITHOUT_LOOK_AFTER_IDLING
	look_again(held);
#endif
	held = NONE
}

inline ring_pop()
{
	atomic { found = ring[held] > 0; ring[held] = ring[held] - found }
}

/* Between its two steps, the Gs are in no queue. */
inline inbox_take(from)
{
	atomic { found = inbox[from]; inbox[from] = 0 }
	ring[held] = ring[held] + found
}

inline collect_mail()
{
	if
	:: inbox[held] ->
		had_work = ring[held] > 0;
		inbox_take(held);
		if
		:: atomic { found + had_work > 1 -> found = 0; had_work = false }
			wake_spinner()
		:: atomic { found + had_work <= 1 -> found = 0; had_work = false }
		fi
	:: else
	fi
}

/* Of a batch in @found, one G is to run and the rest go to the ring. */
inline keep_rest()
{
	atomic { ring[held] = ring[held] + found - 1; found = 1 }
}

inline take_batch()
{
	atomic { found = (global + NR_PS - 1) / NR_PS; global = global - found }
	if
	:: found > 1 -> keep_rest(); wake_spinner()
	:: else
	fi
}

inline steal()
{
	atomic {
		found = (ring[OTHER(held)] + 1) / 2;
		ring[OTHER(held)] = ring[OTHER(held)] - found
	}
	if
	:: found -> keep_rest()
	:: else -> inbox_take(OTHER(held)); ring_pop()
	fi
}

inline find_elsewhere()
{
	take_batch();
	if
	:: !found ->
		had_work = !NR_IDLE;
		atomic {
			if
			:: !spinning[self] && had_work && !nr_spinning ->
				spinning[self] = true;
				nr_spinning++
			:: else
			fi;
			had_work = false
		}
		if
		:: spinning[self] && awake[OTHER(held)] -> steal()
		:: true /* no victim, or need_resched() */
		fi
	:: else
	fi
}

/* The look at the global queue that may be due at any time. */
inline find_overdue()
{
	if
	:: atomic { global -> global--; found = 1 }
		if
		:: ring[held] -> wake_spinner()
		:: else
		fi
	:: true
	fi
}

inline find_runnable()
{
	collect_mail();
	find_overdue();
	if
	:: !found -> ring_pop()
	:: else
	fi;
	if
	:: !found -> find_elsewhere()
	:: else
	fi
}

inline global_put()
{
	global++;
	wake_spinner()
}

inline inbox_put(p)
{
	if
	:: atomic { !inbox[p] -> inbox[p]++ } kick(p)
	:: atomic { inbox[p] -> inbox[p]++ }
	fi
}

inline take_given()
{
	atomic { held = given[self]; given[self] = NONE }
}

/* Ends with the M listed as sleeping. execute() runs a G, and may leave @held at NONE. */
inline schedule()
{
	do
	:: SEARCH { find_runnable() }
		if
		:: atomic { found -> found = 0 }
		:: else -> go_idle(); break
		fi;
		if
		:: spinning[self] -> stop_spinning()
		:: else
		fi;
		execute();
		if
		:: held == NONE -> d_step { shelve(self) } break
		:: else
		fi
	od
}

inline m_main()
{
	held = NONE;
end_asleep:
	do
	:: atomic { given[self] != NONE -> take_given() } schedule()
	od
}
