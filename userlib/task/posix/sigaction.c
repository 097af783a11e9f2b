// SPDX-License-Identifier: MIT
/* sigaction(), which like signal() takes no handler, and the sets of signals that go with it. */
#include <signal.h>

#include "../host/call.h"

int sigaction(int signo, const struct sigaction *restrict action, struct sigaction *restrict old)
{
	sighandler_t before;

	if (action) {
		before = signal(signo, action->sa_handler);
		if (before == SIG_ERR)
			return -1;
	} else {
		int is_ignored = posix_call(KGMP_HOST_SIGNAL_IS_IGNORED, signo);

		if (is_ignored < 0)
			return -1;
		before = is_ignored ? SIG_IGN : SIG_DFL;
	}
	if (old)
		*old = (struct sigaction){ .sa_handler = before };
	return 0;
}

/* A signal's bit in a set's first word, which holds them all. A bad number gives 0 and errno. */
static unsigned long bit_of(int signo)
{
	if (signo > 0 && signo < _NSIG)
		return 1UL << (signo - 1);
	errno = EINVAL;
	return 0;
}

int sigemptyset(sigset_t *set)
{
	*set = (sigset_t){};
	return 0;
}

int sigfillset(sigset_t *set)
{
	*set = (sigset_t){ { ~0UL } };
	return 0;
}

int sigaddset(sigset_t *set, int signo)
{
	set->__bits[0] |= bit_of(signo);
	return bit_of(signo) ? 0 : -1;
}

int sigdelset(sigset_t *set, int signo)
{
	set->__bits[0] &= ~bit_of(signo);
	return bit_of(signo) ? 0 : -1;
}

int sigismember(const sigset_t *set, int signo)
{
	return bit_of(signo) ? !!(set->__bits[0] & bit_of(signo)) : -1;
}
