// SPDX-License-Identifier: GPL-2.0-only
/*
 * Forwarding from one stream socket to another. TCP's received pages are handed on where they lie,
 * under the source's lock, which keeps out every other reader. Any other bytes are copied once.
 *
 * Sending takes the destination's lock inside the source's, and two forwards in opposite
 * directions would deadlock. So a round first locks both sockets' inodes, which have an order.
 */
#include <linux/sizes.h>
#include <net/tcp.h>

#include "io/forward.h"
#include "io/socket.h"

/* The most that a round sends, which bounds its time on a P. */
#define ROUND_MAX SZ_512K
/* For lockdep. The kernel's own nested socket locks are in subclass 1, and are the inner ones. */
#define SOURCE_SUBCLASS 2

struct gathering {
	const struct kgmp_round *round;
	unsigned int count; /* of the round's vectors */
	size_t skip; /* bytes that were read before, and are yet to be passed over */
	size_t size;
	size_t limit;
};

/* The destination takes references to the pages, which must not change from now on. */
ssize_t kgmp_forward_send(struct kgmp_file *to, const struct bio_vec *vecs, unsigned int count,
			  size_t size, unsigned int flags)
{
	struct msghdr msg = { .msg_flags = MSG_SPLICE_PAGES | MSG_DONTWAIT | MSG_NOSIGNAL | flags };
	int sent;

	iov_iter_bvec(&msg.msg_iter, ITER_SOURCE, vecs, count, size);
	sent = sock_sendmsg(kgmp_socket_of(to), &msg);
	return sent == -EAGAIN ? KGMP_FORWARD_FULL : sent;
}

/* This and the next two return whether to go on. @page is NULL for bytes that cannot be lent. */
static bool gather_bytes(struct gathering *all, struct page *page, unsigned int offset, size_t size)
{
	if (all->skip >= size) {
		all->skip -= size;
		return true;
	}
	if (!page || !sendpage_ok(page))
		return false;
	size = min(size - all->skip, all->limit - all->size);
	bvec_set_page(&all->round->vecs[all->count++], page, size, offset + all->skip);
	all->skip = 0;
	all->size += size;
	return all->size < all->limit && all->count < all->round->max_vecs;
}

static bool gather_own(struct gathering *all, const struct sk_buff *skb)
{
	const struct skb_shared_info *shared = skb_shinfo(skb);

	if (skb_headlen(skb) &&
	    !gather_bytes(all, skb_head_is_locked(skb) ? NULL : virt_to_page(skb->data),
			  offset_in_page(skb->data), skb_headlen(skb)))
		return false;
	if (!skb_frags_readable(skb))
		return false;
	for (const skb_frag_t *frag = shared->frags; frag < shared->frags + shared->nr_frags;
	     frag++) {
		if (!gather_bytes(all, skb_frag_page(frag), skb_frag_off(frag),
				  skb_frag_size(frag)))
			return false;
	}
	return true;
}

static bool gather_packet(struct gathering *all, const struct sk_buff *skb)
{
	const struct sk_buff *part;

	if (!gather_own(all, skb))
		return false;
	skb_walk_frags(skb, part)
	{
		if (!gather_own(all, part) || skb_has_frag_list(part))
			return false;
	}
	return true;
}

/* Packets in the queue can overlap, so each is entered at the next byte's sequence number. */
static void gather_queue(struct gathering *all, struct sock *sk)
{
	const struct sk_buff *skb;

	skb_queue_walk(&sk->sk_receive_queue, skb)
	{
		u32 next = tcp_sk(sk)->copied_seq + all->size;

		if (before(next, TCP_SKB_CB(skb)->seq) || TCP_SKB_CB(skb)->tcp_flags & TCPHDR_SYN)
			return;
		all->skip = next - TCP_SKB_CB(skb)->seq;
		if (!gather_packet(all, skb))
			return;
	}
}

static int consume(read_descriptor_t *left, struct sk_buff *skb, unsigned int offset, size_t size)
{
	size = min(size, left->count);
	left->count -= size;
	return size;
}

/* Whether TLS or a BPF program stands between the socket's calls and its queues. */
static bool is_layered(const struct sock *sk)
{
	return rcu_access_pointer(__sk_user_data(sk)) ||
	       (sk_is_tcp(sk) && READ_ONCE(inet_csk(sk)->icsk_ulp_ops));
}

/* 0 if the first bytes cannot go this way. */
static ssize_t send_in_place(const struct kgmp_round *round)
{
	struct gathering all = { .round = round, .limit = min_t(size_t, round->size, ROUND_MAX) };
	struct socket *source = kgmp_socket_of(round->from);
	struct sock *sk = source->sk, *to = kgmp_socket_of(round->to)->sk;
	ssize_t sent = 0;

	if (!sk_is_tcp(sk) || sk == to || is_layered(to))
		return 0;
	lock_sock_nested(sk, SOURCE_SUBCLASS);
	if (!is_layered(sk) && !tcp_sk(sk)->urg_data && !tcp_sk(sk)->repair)
		gather_queue(&all, sk);
	if (all.size)
		sent = kgmp_forward_send(round->to, round->vecs, all.count, all.size, 0);
	if (sent > 0)
		READ_ONCE(source->ops)
			->read_sock(sk, &(read_descriptor_t){ .count = sent }, consume);
	release_sock(sk);
	return sent;
}

/* A receive stops early at urgent data, and where a unix socket's sender changes. */
static void discard(struct socket *source, size_t size)
{
	int count;

	do {
		struct msghdr msg = {};

		iov_iter_discard(&msg.msg_iter, ITER_DEST, size);
		count = sock_recvmsg(source, &msg, MSG_DONTWAIT);
		size -= max(count, 0);
	} while (count > 0 && size);
}

/* The copy goes where TCP puts its own, so that small ones share a page. */
static ssize_t send_copy(const struct kgmp_round *round)
{
	struct socket *source = kgmp_socket_of(round->from);
	struct page_frag *space = &current->task_frag;
	struct msghdr msg = {};
	struct bio_vec vec;
	ssize_t count;

	if (!skb_page_frag_refill(SZ_1K, space, GFP_KERNEL))
		return -ENOMEM;
	bvec_set_page(&vec, space->page, min_t(size_t, round->size, space->size - space->offset),
		      space->offset);
	iov_iter_bvec(&msg.msg_iter, ITER_DEST, &vec, 1, vec.bv_len);
	count = sock_recvmsg(source, &msg, MSG_PEEK | MSG_DONTWAIT);
	if (count <= 0)
		return count == -EAGAIN ? KGMP_FORWARD_EMPTY : count;
	space->offset += count;

	/* The send may move on to another page, and drop this one. */
	get_page(vec.bv_page);
	count = kgmp_forward_send(round->to, &vec, 1, count, 0);
	put_page(vec.bv_page);
	if (count > 0)
		discard(source, count);
	return count;
}

ssize_t kgmp_forward_socket(const struct kgmp_round *round)
{
	struct inode *from = file_inode(round->from->file), *to = file_inode(round->to->file);
	ssize_t sent;

	if (is_layered(kgmp_socket_of(round->from)->sk) || kgmp_tls_of(round->from))
		return KGMP_FORWARD_COPY;
	lock_two_nondirectories(from, to);
	sent = send_in_place(round) ?: send_copy(round);
	unlock_two_nondirectories(from, to);
	return sent;
}
