/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * ../io/netpoll.c, for a TCP socket with two readers: no byte stays unread while they wait. A
 * reader that takes the last byte notes the socket as drained, and then waits without an attempt.
 */
byte unread, wakeups, drained_at = 255;
byte unsent = 4;
bool waiting[2];

/* Under the file's lock. The watches are exclusive. */
inline fire()
{
	if
	:: waiting[0] -> waiting[0] = false
	:: waiting[1] -> waiting[1] = false
	:: else
	fi
}

active [2] proctype reader()
{
	byte seen;
	bool woken, got, last;

	do
	:: if
		:: !woken && drained_at == wakeups ->
#ifdef WITHOUT_LOOK_UNDER_LOCK
			waiting[_pid] = true
#else
			atomic { waiting[_pid] = drained_at == wakeups }
#endif
		:: else
		fi;
		if
		:: woken || !waiting[_pid] ->
			seen = wakeups;
			atomic { got = unread > 0; unread = unread - got; last = !unread }
#ifdef WITHOUT_COUNT_BEFORE_READ
			seen = wakeups;
#endif
			if
			:: got && last -> drained_at = seen
			:: !got -> atomic { waiting[_pid] = seen == wakeups }
			:: else
			fi
		:: else -> got = false
		fi;
end_waiting:	!waiting[_pid];
		woken = !got
	od
}

active proctype network()
{
end:	do
	:: atomic { unsent -> unsent--; unread++ }
		atomic { wakeups++; fire() }
	od
}

init
{
	timeout;
	assert(!unread)
}
