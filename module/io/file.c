// SPDX-License-Identifier: GPL-2.0-only
/* Which files a runtime may hold, which of them Ms may touch, and how they are closed. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/major.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <net/sock.h>

#include "io/file.h"
#include "io/netpoll.h"
#include "io/tls.h"
#include "io/unread.h"
#include "sched/group.h"

#define DEV_NULL MKDEV(MEM_MAJOR, 3)
#define USB_ACM_MAJOR 166
#define USB_SERIAL_MAJOR 188
#define BOARD_SERIAL_MAJOR 204
#define HYPERVISOR_CONSOLE_MAJOR 229

static struct kmem_cache *file_cache;

int kgmp_file_cache_init(void)
{
	file_cache = KMEM_CACHE(kgmp_file, SLAB_ACCOUNT);
	return file_cache ? 0 : -ENOMEM;
}

/* This waits for the files that kfree_rcu() still has. */
void kgmp_file_cache_exit(void)
{
	kmem_cache_destroy(file_cache);
}

/* Such files have no exported operations to know them by, only their names. */
static bool is_anonymous(const struct file *file, const char *name)
{
	return file_inode(file)->i_sb->s_magic == ANON_INODE_FS_MAGIC &&
	       !strcmp(file->f_path.dentry->d_name.name, name);
}

/* These can hold the runtime's own file, and then neither would ever be released. */
static bool may_form_cycle(const struct file *file)
{
	return file->f_op->owner == THIS_MODULE || is_anonymous(file, "[eventpoll]") ||
	       is_anonymous(file, "[io_uring]");
}

static bool is_terminal(const struct inode *inode)
{
	if (!S_ISCHR(inode->i_mode))
		return false;
	switch (imajor(inode)) {
	case TTY_MAJOR:
	case TTYAUX_MAJOR:
	case UNIX98_PTY_SLAVE_MAJOR ... UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT - 1:
	case USB_ACM_MAJOR:
	case USB_SERIAL_MAJOR:
	case BOARD_SERIAL_MAJOR:
	case HYPERVISOR_CONSOLE_MAJOR:
		return true;
	default:
		return false;
	}
}

/* Only files whose poll ignores its caller, and whose wait queues live as long as they do. */
static bool is_pollable(struct file *file)
{
	const struct inode *inode = file_inode(file);

	if (!file_can_poll(file))
		return false;
	return sock_from_file(file) || S_ISFIFO(inode->i_mode) || is_terminal(inode) ||
	       is_anonymous(file, "[eventfd]") || is_anonymous(file, "[timerfd]") ||
	       is_anonymous(file, "inotify");
}

static enum kgmp_file_kind socket_kind(const struct sock *sk)
{
	if (sk->sk_family == AF_UNIX || sk_is_tcp(sk) || sk_is_udp(sk))
		return KGMP_FILE_SOCKET;
	return KGMP_FILE_REMOTE;
}

/*
 * The files of proc, sys and cgroup are regular too, but have no pages to read.
 * The last two, and configfs, still carry the operations of ramfs.
 */
static enum kgmp_file_kind regular_kind(const struct file *file)
{
	const struct address_space_operations *pages = file->f_mapping->a_ops;

	switch (file_inode(file)->i_sb->s_magic) {
	case TMPFS_MAGIC:
	case RAMFS_MAGIC:
		return KGMP_FILE_MEMORY;
	case OVERLAYFS_SUPER_MAGIC:
		return KGMP_FILE_CACHED;
	default:
		return pages->read_folio && pages != &ram_aops ? KGMP_FILE_CACHED :
								 KGMP_FILE_REMOTE;
	}
}

static enum kgmp_file_kind file_kind(struct file *file)
{
	const struct inode *inode = file_inode(file);
	const struct socket *sock = sock_from_file(file);

	if (sock)
		return socket_kind(sock->sk);
	/* This also leaves out directories, and whatever was opened with O_PATH. */
	if (!file->f_op->read_iter)
		return KGMP_FILE_REMOTE;
	if (S_ISFIFO(inode->i_mode))
		return KGMP_FILE_PIPE;
	if (S_ISREG(inode->i_mode))
		return regular_kind(file);
	if (S_ISCHR(inode->i_mode) && inode->i_rdev == DEV_NULL)
		return KGMP_FILE_MEMORY;
	return KGMP_FILE_REMOTE;
}

static int attach_unread(struct kgmp_file *new, struct file *file, const struct kgmp_file *origin)
{
	const struct socket *sock = sock_from_file(file);

	if (sock ? sock->type == SOCK_STREAM : new->kind != KGMP_FILE_REMOTE)
		return 0;
	new->unread = kgmp_unread_get(origin && origin->file == file ? origin->unread : NULL);
	return new->unread ? 0 : -ENOMEM;
}

/*
 * Takes a reference of its own to @file. An M passes the @origin that @file came from, by accept or
 * dup. A thread of the owner passes NULL, and the new file records that thread's credentials.
 */
struct kgmp_file *kgmp_file_create(struct file *file, const struct kgmp_file *origin)
{
	struct kgmp_file *new;

	if (may_form_cycle(file))
		return ERR_PTR(-EPERM);
	new = kmem_cache_zalloc(file_cache, KGMP_GFP);
	if (!new)
		return ERR_PTR(-ENOMEM);
	new->kind = file_kind(file);
	if (attach_unread(new, file, origin)) {
		kmem_cache_free(file_cache, new);
		return ERR_PTR(-ENOMEM);
	}

	new->file = get_file(file);
	new->cred = get_cred(origin ? origin->cred : current_cred());
	new->size_limit = origin ? origin->size_limit : rlimit(RLIMIT_FSIZE);
	new->disk = file_inode(file)->i_sb;
	new->pollable = is_pollable(file);
	new->drained_at = ULONG_MAX;
	refcount_set(&new->refs, 1);
	if (origin)
		kgmp_tls_inherit(new, origin);
	kgmp_netpoll_attach(new);
	return new;
}

/* Whether a write to a socket or pipe would have to wait. */
bool kgmp_file_is_full(const struct kgmp_file *file)
{
	const struct socket *sock = sock_from_file(file->file);

	/* A unix socket's poll does not show this. */
	if (sock && READ_ONCE(sock->sk->sk_shutdown) & SEND_SHUTDOWN)
		return false;
	return !(vfs_poll(file->file, NULL) & (EPOLLOUT | EPOLLERR | EPOLLHUP));
}

/* Whether closing it would wait for the peer. */
bool kgmp_file_lingers(const struct kgmp_file *file)
{
	const struct socket *sock = sock_from_file(file->file);

	return sock && sock_flag(sock->sk, SOCK_LINGER) && READ_ONCE(sock->sk->sk_lingertime);
}

/* What close(2) does before it lets go. Network file systems report lost writes here. */
int kgmp_file_flush(struct kgmp_file *file)
{
	if (file->kind != KGMP_FILE_CACHED || !file->file->f_op->flush)
		return 0;
	return file->file->f_op->flush(file->file, file);
}

static void file_destroy(struct kgmp_file *file)
{
	kgmp_netpoll_detach(file);
	/* A kthread's fput() is put off for a tick or more, and with it the peer's EOF. */
	if (file->tls)
		kgmp_tls_fput(file);
	else
		__fput_sync(file->file);
	put_cred(file->cred);
	kgmp_unread_put(file->unread);
	kfree_rcu(file, rcu);
}

/* Nobody asked for this close, so like a process's exit it waits for no peer. */
void kgmp_file_release(struct kgmp_file *file)
{
	if (kgmp_file_lingers(file) && file_count(file->file) == 1) {
		struct sock *sk = sock_from_file(file->file)->sk;

		lock_sock(sk);
		sock_reset_flag(sk, SOCK_LINGER);
		release_sock(sk);
	}
	file_destroy(file);
}

/* kgmp_file_put() for a caller that is ready to linger. */
void kgmp_file_close(struct kgmp_file *file)
{
	if (refcount_dec_and_test(&file->refs))
		file_destroy(file);
}
