/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A channel's ring, with two senders, a receiver, and a task that closes or frees the channel. After
 * a free the ring serves a second channel. Every value that was sent comes out once, in order, and
 * from its own channel. A trap takes no step of a task's, so it never waits for one.
 */
#define SIZE 2
#define NONE 9

/* The arena. The first five are one word. */
byte head, count;
bool held, closed, writing;
byte slots[SIZE], owner = 1;

/* The module. Its lock makes traps take turns, but tasks run on meanwhile. */
bool locked, m_held, m_closed;
byte m_chan = 1, m_head, m_count, spare, unsafe = NONE;

#ifdef WITHOUT_SPARE
#define IS_SPARE(position) false
#else
#define IS_SPARE(position) ((position) % SIZE == unsafe)
#endif

/* What the channel should hold, oldest first. */
byte truth[SIZE + 1], length;

inline sent(c, value)
{
	assert(c == m_chan && !m_closed && length < SIZE);
	truth[length] = value;
	length++
}

inline received(c, value)
{
	assert(c == m_chan && length > 0 && truth[0] == value);
	truth[0] = truth[1];
	truth[1] = 0;
	length--
}

inline take_over()
{
	m_held = true;
	m_head = head;
	unsafe = (writing -> (head + count) % SIZE : NONE)
}

inline lock_and_hold()
{
	d_step {
		!locked;
		locked = true;
		if
		:: !m_held -> held = true; m_count = count; take_over()
		:: else
		fi;
		assert(m_count == length)
	}
}

inline lend_and_unlock()
{
	if
#ifndef WITHOUT_LOOK_AT_WRITING
	:: d_step { unsafe != NONE && writing -> locked = false }
#endif
	:: else ->
		d_step {
			if
			:: unsafe != NONE && IS_SPARE(unsafe) -> slots[unsafe] = spare; spare = 0
			:: else
			fi;
			unsafe = NONE
		}
		d_step {
			head = m_head; count = m_count; closed = m_closed;
			held = false; writing = false;
			m_held = false; m_head = 0; m_count = 0; locked = false
		}
	fi
}

#define IS_SEEN (head == seen_head && count == seen_count && !held && closed == seen_closed && \
		 writing == seen_writing)

inline look()
{
	seen_head = head; seen_count = count; seen_closed = closed; seen_writing = writing
}

inline forget()
{
	seen_head = 0; seen_count = 0; seen_closed = false; seen_writing = false
}

proctype sender(byte value, last)
{
	byte c, seen_head, seen_count;
	bool seen_closed, seen_writing;

again:
	atomic {
		c = m_chan;
		if
		:: !held && !closed && !writing && count < SIZE -> look()
		:: else -> goto trap
		fi
	}
	atomic { if :: owner != c -> goto trap :: else fi }
	atomic { if :: IS_SEEN -> writing = true :: else -> goto trap fi }
	slots[(seen_head + seen_count) % SIZE] = value;
	atomic {
		writing = false;
		count++;
		if
#ifndef WITHOUT_LOOK_AT_HELD
		:: held -> goto trap
#endif
		:: else -> sent(c, value); goto next
		fi
	}
trap:
	atomic { forget(); lock_and_hold() }
	d_step {
		if
		:: c == m_chan && !m_closed && m_count < SIZE ->
			if
			:: IS_SPARE(m_head + m_count) -> spare = value
			:: else -> slots[(m_head + m_count) % SIZE] = value
			fi;
			m_count++;
			sent(c, value)
		:: else
		fi
	}
	lend_and_unlock();
next:
	atomic { forget(); c = 0; if :: value < last -> value++; goto again :: else fi }
}

proctype receiver(byte left)
{
	byte c, value, seen_head, seen_count;
	bool seen_closed, seen_writing;

again:
	c = m_chan;
	atomic { if :: !held && count > 0 -> look() :: else -> goto trap fi }
#ifndef WITHOUT_LOOK_AT_OWNER
	atomic { if :: owner != c -> goto trap :: else fi }
#endif
	value = slots[seen_head % SIZE];
	atomic {
		if
		:: IS_SEEN -> head++; count--; received(c, value); goto next
		:: else
		fi
	}
trap:
	atomic { forget(); value = 0; lock_and_hold() }
	d_step {
		if
		:: c == m_chan && m_count > 0 ->
			value = (IS_SPARE(m_head) -> spare : slots[m_head % SIZE]);
			received(c, value);
			m_head++;
			m_count--
		:: else
		fi
	}
	lend_and_unlock();
next:
	atomic { forget(); c = 0; value = 0; left--; if :: left -> goto again :: else fi }
}

proctype ender()
{
	lock_and_hold();
	if
	:: m_closed = true
	:: /* A free and a make. No trap could find the channel between them. */
		owner = 0;
		d_step {
			take_over();
#ifndef WITHOUT_NEW_HEAD
			m_head++;
#endif
			m_count = 0; length = 0; truth[0] = 0; truth[1] = 0; m_chan = 2
		}
	fi;
	lend_and_unlock();
	owner = m_chan
}

init
{
	atomic {
		run sender(1, 2);
		run sender(3, 3);
		run receiver(2);
		run ender()
	}
}
