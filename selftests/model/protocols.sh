#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host
#
# Checks every interleaving of each model, and that each re-check in it is needed.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# search MODEL [MACRO]: prints the verifier's report.
search() (
	cd "$scratch" &&
		spin ${2:+"-D$2"} -a "$KGMP_TOP/selftests/model/$1.pml" &&
		cc -w -DSAFETY -DNOFAIR -DMEMLIM=1024 -o pan pan.c &&
		./pan -n -w22
)

holds() {
	local report

	report=$(search "$@")
	contains "$report" "errors: 0" || return
	# A search that ran out of memory or depth also counts no errors.
	! grep -E "not completed|too small" <<<"$report"
}

# breaks MODEL MACRO ASSERTION: a part of the assertion that must fail.
breaks() {
	contains "$(search "$1" "$2" | grep "assertion violated")" "$3"
}

check "the ring gives out each G once" holds ring
check "a push that ignores the head overwrites a G" breaks ring WITHOUT_LOOK_AT_HEAD taken
check "a thief without its cmpxchg takes a G twice" breaks ring WITHOUT_CMPXCHG taken

check "no G waits beside an idle P" holds wakeup
check "one does if an idling M does not look again" \
	breaks wakeup WITHOUT_LOOK_AFTER_IDLING global
check "one does if that look leaves out the inbox" breaks wakeup WITHOUT_LOOK_AT_MAIL global
check "one does if a lucky spinner does not look again" \
	breaks wakeup WITHOUT_LOOK_AFTER_SPINNING global

check "a G that parks wakes once, and for the right reason" holds park
check "it runs twice if a waker does not wait for its M" breaks park WITHOUT_WAITING_FOR_M running
check "it is lost if a waker trusts its first look" breaks park WITHOUT_SECOND_LOOK_AT_M "id>"
check "it is lost if its M does not look for a waker" breaks park WITHOUT_LOOK_AT_WAKER "id>"
check "it misses a cancel if its M does not look for one" breaks park WITHOUT_LOOK_AT_CANCEL "id>"
check "a cancel hits the next life if waits have no serial" \
	breaks park WITHOUT_SERIAL cancelled_id

check "a call loses no G that arrives meanwhile" holds handoff
check "it does if the hand-off does not look again" \
	breaks handoff WITHOUT_LOOK_AFTER_HAND_OFF global
check "two calls leave no P with two Ms" holds handoff TWO_CALLS
check "a P gets two if the tick takes it without a cmpxchg" \
	breaks handoff WITHOUT_CMPXCHG_IN_RETAKE owners
check "a P gets two if its M returns without a cmpxchg" \
	breaks handoff WITHOUT_CMPXCHG_IN_CALL_END owners

check "a G runs if any M sleeps, though others leave and none can be made" holds private
check "it waits if a P looks only for its own M and spares" \
	breaks private WITHOUT_LOOK_AT_OTHER_RESIDENTS global
check "a P is lost if an M that withdraws does not look for one" \
	breaks private WITHOUT_LOOK_AFTER_WITHDRAWING given
check "a drain runs every G, though no M comes back" holds private DRAIN
check "a P is lost if the last M stays listed between its turns" \
	breaks private WITHOUT_LAST_M_WITHDRAWING given

check "stalls are counted exactly, and hold no G back for ever" holds stall
check "the count leaks if the tick takes the P outside the lock" \
	breaks stall WITHOUT_LOCK_IN_RETAKE nr_stalled
check "a G is lost if it is held back without a second look" \
	breaks stall WITHOUT_SECOND_LOOK_AT_STALLS held
check "one outlasts a drain if that look leaves out the stop" breaks stall WITHOUT_LOOK_AT_STOP held
check "a stalled M keeps its P if the tick stops without a second look" \
	breaks stall WITHOUT_SECOND_LOOK_AT_M call

check "a G that becomes ready stops the busy one" holds preempt
check "it waits if the M does not look once it is preemptible" \
	breaks preempt WITHOUT_LOOK_WHEN_PREEMPTIBLE inbox
check "it waits if the M does not look before a nap" breaks preempt WITHOUT_LOOK_BEFORE_NAP inbox
check "it waits if the M does not look before a step" breaks preempt WITHOUT_LOOK_BEFORE_STEP inbox
check "it waits if the M lowers its flag after it has looked" \
	breaks preempt WITHOUT_CLEARING_FIRST inbox

check "no byte stays unread while a socket's readers wait" holds netpoll
check "one does if a reader trusts its first look at a drained socket" \
	breaks netpoll WITHOUT_LOOK_UNDER_LOCK unread
check "one does if it counts the wake-ups after its read" \
	breaks netpoll WITHOUT_COUNT_BEFORE_READ unread

check "a channel's ring delivers each value once, in order" holds chan_ring
check "it does not if the module has no spare word for a stopped sender" \
	breaks chan_ring WITHOUT_SPARE truth
check "it does not if the ring is lent while a sender writes" \
	breaks chan_ring WITHOUT_LOOK_AT_WRITING length
check "a value is lost if a sender does not look for the module" \
	breaks chan_ring WITHOUT_LOOK_AT_HELD length
check "a stale handle reaches the next channel if a task does not look at the owner" \
	breaks chan_ring WITHOUT_LOOK_AT_OWNER m_chan
check "a stopped task does if that channel keeps the head" breaks chan_ring WITHOUT_NEW_HEAD m_chan

check "a cancelled task has no permit" holds permit
check "it has one if a grant looks before it writes" breaks permit WITHOUT_WRITING_FIRST cancelled
check "it has one if a cancel clears it before it bars the task" \
	breaks permit WITHOUT_BARRING_FIRST cancelled

check "the heap's caches give each block one holder" holds heap_cache
check "one gets two, or none, if a flush does not claim the cache" \
	breaks heap_cache WITHOUT_CLAIM_IN_FLUSH in_spans
check "a spare gets two if it is taken without a cmpxchg" \
	breaks heap_cache WITHOUT_CMPXCHG_OF_SPARE in_pool

finish
