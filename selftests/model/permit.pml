/* SPDX-License-Identifier: GPL-2.0-only */
/* A task gets its permit while it is being cancelled: once it is cancelled, it has none. */
bool permit, barred, cancelled;

active proctype task()
{
	do
	:: atomic { permit -> assert(!cancelled) }
	:: !permit ->
#ifdef WITHOUT_WRITING_FIRST
		if
		:: !barred -> permit = true
		:: else
		fi
#else
		permit = true;
		if
		:: barred -> permit = false
		:: else
		fi
#endif
	od
}

active proctype cancel()
{
#ifdef WITHOUT_BARRING_FIRST
	permit = false;
	barred = true;
#else
	barred = true;
	permit = false;
#endif
	cancelled = true
}
