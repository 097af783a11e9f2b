/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * busy.c, for one P whose busy G never stops by itself: every G that becomes ready gets to run.
 * Gs come from two wakers, by the inbox or by the global queue. There is no tick, and a nap can
 * last for ever, since either would hide a lost preemption.
 */
byte inbox, global, ring;
bool preemptible, recruited;
bool attention, napping, asleep;
/* Whether m->alarm points at the flag that the program polls, and that flag. */
bool alarm, flag;

byte unborn = 3;

inline busy_preempt()
{
	attention = true;
	if
	:: alarm -> flag = true
	:: else
	fi;
	if
	:: napping -> asleep = false
	:: else
	fi
}

inline collect_mail()
{
	atomic { ring = ring + inbox; inbox = 0 }
}

inline attend()
{
#ifndef WITHOUT_CLEARING_FIRST
	attention = false;
#endif
	collect_mail()
}

inline look_for_ready()
{
	waits = ring > 0;
	waits = waits || inbox;
	waits = waits || recruited;
	waits = waits || global
}

inline nap()
{
	napping = true;
	asleep = true;
	if
#ifndef WITHOUT_LOOK_BEFORE_NAP
	:: attention
	:: else ->
#else
	:: true ->
#endif
		if
		:: true
		:: true ->
end_napping:		!asleep
		fi
	fi;
	atomic { asleep = false; napping = false }
}

inline step()
{
	flag = false;
	alarm = true;
	if
#ifndef WITHOUT_LOOK_BEFORE_STEP
	:: attention
	:: else ->
#else
	:: true ->
#endif
end_computing:	flag
	fi;
	alarm = false
}

inline run_busy()
{
	preemptible = true;
#ifdef WITHOUT_LOOK_WHEN_PREEMPTIBLE
	waits = false;
#else
	look_for_ready();
#endif
	if
	:: !waits -> nap(); waits = attention
	:: true
	fi;
	do
	:: waits -> break
	:: else ->
		step();
		attend();
		look_for_ready();
#ifdef WITHOUT_CLEARING_FIRST
		attention = false
#endif
	od;
	preemptible = false
}

active proctype M()
{
	bool waits;

	do
	:: if
		:: attention -> attention = false; collect_mail()
		:: else
		fi;
		collect_mail();
		if
		:: ring -> ring--; waits = true
		:: else -> atomic { waits = global > 0; global = global - waits }
		fi;
		recruited = false;
		if
		:: !waits -> run_busy()
		:: else
		fi
	od
}

active [2] proctype waker()
{
	bool first;

end:	do
	:: atomic { unborn -> unborn--; first = !inbox; inbox++ }
		if
		:: first && preemptible -> busy_preempt()
		:: else
		fi
	:: atomic { unborn -> unborn--; global++ }
		if
		:: preemptible && !recruited -> recruited = true; busy_preempt()
		:: else
		fi
	:: break
	od
}

init
{
	timeout;
	assert(!inbox && !global && !ring)
}
