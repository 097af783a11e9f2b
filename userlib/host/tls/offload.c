// SPDX-License-Identifier: MIT
/*
 * Hands a connection's keys to the kernel. OpenSSL can do that too, but version 3.0 does not hand
 * over the receiving side of TLS 1.3. So this file learns the secrets and counts the records in
 * OpenSSL's callbacks, and derives the keys with OpenSSL's functions.
 *
 * OpenSSL reads no further than the record that it needs. Data that came with the handshake is
 * therefore still in the socket, where the kernel finds it.
 */
#include <endian.h>
#include <linux/tls.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>

#include "session.h"

#define MAX_KEY 32
#define NONCE_SIZE 12
#define GCM_SALT_SIZE 4
#define SEQUENCE_SIZE 8

#define BYTES(name, bytes, size) OSSL_PARAM_octet_string(name, (void *)(bytes), size)
#define DIGEST(name) OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_DIGEST, (char *)(name), strlen(name))

/* The two directions, numbered as in OpenSSL's message callback. */
enum {
	RECEIVING,
	SENDING
};

/* A cipher that the kernel has. Its salt is the part of a nonce that it takes separately. */
static const struct cipher {
	int nid;
	__u16 type;
	size_t key_size, salt_size;
} ciphers[] = {
	{ NID_aes_128_gcm, TLS_CIPHER_AES_GCM_128, 16, GCM_SALT_SIZE },
	{ NID_aes_256_gcm, TLS_CIPHER_AES_GCM_256, 32, GCM_SALT_SIZE },
	{ NID_chacha20_poly1305, TLS_CIPHER_CHACHA20_POLY1305, 32, 0 },
};

struct keys {
	unsigned char key[MAX_KEY];
	unsigned char nonce[NONCE_SIZE];
};

/* OpenSSL's key log callback. Each line has a label, the client's random and the secret. */
static void note_secret(const SSL *ssl, const char *line)
{
	static const char client[] = "CLIENT_TRAFFIC_SECRET_0 ";
	static const char server[] = "SERVER_TRAFFIC_SECRET_0 ";
	struct session *session = session_of(ssl);
	bool is_servers = !strncmp(line, server, strlen(server));
	struct direction *direction;

	if (!session->for_kernel || (!is_servers && strncmp(line, client, strlen(client)) != 0))
		return;
	direction = &session->directions[is_servers == session->config->is_server];
	if (!openssl.OPENSSL_hexstr2buf_ex(direction->secret, sizeof(direction->secret),
					   &direction->secret_size, strrchr(line, ' ') + 1, 0))
		direction->secret_size = 0;
}

/*
 * Counts the records under the final key, which starts after ChangeCipherSpec in TLS 1.2, and after
 * Finished in TLS 1.3.
 */
static void count_record(int sending, int version, int type, const void *message, size_t size,
			 SSL *ssl, void *arg)
{
	struct direction *direction = &session_of(ssl)->directions[!!sending];
	unsigned char first = size ? *(const unsigned char *)message : 0;
	bool is_1_3 = openssl.SSL_version(ssl) == TLS1_3_VERSION;

	(void)version;
	(void)arg;
	if (type == SSL3_RT_HEADER)
		direction->records = first == SSL3_RT_CHANGE_CIPHER_SPEC ? 0 :
									   direction->records + 1;
	else if (type == SSL3_RT_HANDSHAKE && first == SSL3_MT_FINISHED && is_1_3)
		direction->records = 0;
}

void offload_configure(SSL_CTX *context)
{
	openssl.SSL_CTX_set_keylog_callback(context, note_secret);
}

/*
 * Attaches the kernel's TLS before the handshake, because the kernel refuses once the peer has sent
 * its FIN. Until it has keys, the kernel's TLS leaves the bytes alone.
 */
void offload_prepare(struct session *session, int fd)
{
	if (session->config->in_owner)
		return;
	session->for_kernel = !setsockopt(fd, IPPROTO_TCP, TCP_ULP, "tls", sizeof("tls"));
	if (session->for_kernel)
		openssl.SSL_set_msg_callback(session->ssl, count_record);
	/* The kernel has no TLS. For a privileged owner, each further try would run modprobe. */
	else if (errno == ENOENT)
		session->config->in_owner = true;
}

static bool derive(const char *function, const OSSL_PARAM *inputs, unsigned char *out, size_t size)
{
	EVP_KDF *kdf = openssl.EVP_KDF_fetch(NULL, function, NULL);
	EVP_KDF_CTX *context = kdf ? openssl.EVP_KDF_CTX_new(kdf) : NULL;
	bool done = context && openssl.EVP_KDF_derive(context, out, size, inputs) > 0;

	openssl.EVP_KDF_CTX_free(context);
	openssl.EVP_KDF_free(kdf);
	return done;
}

/* RFC 8446, section 7.3. */
static bool expand_label(const struct direction *direction, const char *digest, const char *label,
			 unsigned char *out, size_t size)
{
	int mode = EVP_KDF_HKDF_MODE_EXPAND_ONLY;
	const OSSL_PARAM inputs[] = {
		OSSL_PARAM_int(OSSL_KDF_PARAM_MODE, &mode),
		DIGEST(digest),
		BYTES(OSSL_KDF_PARAM_KEY, direction->secret, direction->secret_size),
		BYTES(OSSL_KDF_PARAM_PREFIX, "tls13 ", strlen("tls13 ")),
		BYTES(OSSL_KDF_PARAM_LABEL, label, strlen(label)),
		OSSL_PARAM_END,
	};

	return direction->secret_size && derive(OSSL_KDF_NAME_TLS1_3_KDF, inputs, out, size);
}

static bool find_keys_1_3(const struct session *session, const struct cipher *cipher,
			  const char *digest, struct keys keys[2])
{
	for (int way = RECEIVING; way <= SENDING; way++) {
		const struct direction *direction = &session->directions[way];

		if (!expand_label(direction, digest, "key", keys[way].key, cipher->key_size) ||
		    !expand_label(direction, digest, "iv", keys[way].nonce, NONCE_SIZE))
			return false;
	}
	return true;
}

/* RFC 5246, section 6.3: the client's key, the server's, and then the fixed parts of the nonces. */
static bool find_keys_1_2(const struct session *session, const struct cipher *cipher,
			  const char *digest, struct keys keys[2])
{
	unsigned char master[SSL_MAX_MASTER_KEY_LENGTH], block[2 * sizeof(struct keys)];
	unsigned char server[SSL3_RANDOM_SIZE], client[SSL3_RANDOM_SIZE];
	size_t fixed = cipher->salt_size ?: NONCE_SIZE;
	const SSL *ssl = session->ssl;
	const OSSL_PARAM inputs[] = {
		DIGEST(digest),
		BYTES(OSSL_KDF_PARAM_SECRET, master, sizeof(master)),
		BYTES(OSSL_KDF_PARAM_SEED, "key expansion", strlen("key expansion")),
		BYTES(OSSL_KDF_PARAM_SEED, server, sizeof(server)),
		BYTES(OSSL_KDF_PARAM_SEED, client, sizeof(client)),
		OSSL_PARAM_END,
	};
	bool found;

	openssl.SSL_get_server_random(ssl, server, sizeof(server));
	openssl.SSL_get_client_random(ssl, client, sizeof(client));
	found = openssl.SSL_SESSION_get_master_key(openssl.SSL_get_session(ssl), master,
						   sizeof(master)) == sizeof(master) &&
		derive(OSSL_KDF_NAME_TLS1_PRF, inputs, block, sizeof(block));
	for (int way = RECEIVING; found && way <= SENDING; way++) {
		size_t is_servers = way == session->config->is_server;
		uint64_t sequence = htobe64(session->directions[way].records);

		memcpy(keys[way].key, block + is_servers * cipher->key_size, cipher->key_size);
		/* GCM's nonce ends in any value that never repeats. */
		memcpy(keys[way].nonce + GCM_SALT_SIZE, &sequence, sizeof(sequence));
		memcpy(keys[way].nonce, block + 2 * cipher->key_size + is_servers * fixed, fixed);
	}
	explicit_bzero(master, sizeof(master));
	explicit_bzero(block, sizeof(block));
	return found;
}

/* Each struct tls12_crypto_info_* has the rest of the nonce, the key, the salt and the sequence. */
static int install(const struct session *session, const struct cipher *cipher, int way,
		   const struct keys *keys)
{
	struct {
		struct tls_crypto_info head;
		unsigned char fields[sizeof(*keys) + SEQUENCE_SIZE];
	} info = { .head = { (__u16)openssl.SSL_version(session->ssl), cipher->type } };
	uint64_t sequence = htobe64(session->directions[way].records);
	size_t salt = cipher->salt_size;
	unsigned char *end;
	int failed;

	end = mempcpy(info.fields, keys->nonce + salt, NONCE_SIZE - salt);
	end = mempcpy(end, keys->key, cipher->key_size);
	end = mempcpy(end, keys->nonce, salt);
	end = mempcpy(end, &sequence, sizeof(sequence));
	failed = setsockopt(session->wire.fd, SOL_TLS, way == SENDING ? TLS_TX : TLS_RX, &info,
			    (socklen_t)(end - (unsigned char *)&info));
	explicit_bzero(&info, sizeof(info));
	return failed ? -errno : 0;
}

static const struct cipher *find_cipher(const SSL_CIPHER *suite)
{
	for (size_t i = 0; i < sizeof(ciphers) / sizeof(*ciphers); i++) {
		if (ciphers[i].nid == openssl.SSL_CIPHER_get_cipher_nid(suite))
			return &ciphers[i];
	}
	return NULL;
}

/* The kernel ignores a peer's limit on the size of records, so such a peer needs a relay. */
static bool wants_small_records(const SSL *ssl)
{
	uint8_t limit = openssl.SSL_SESSION_get_max_fragment_length(openssl.SSL_get_session(ssl));

	return limit >= TLSEXT_max_fragment_length_512 && limit <= TLSEXT_max_fragment_length_4096;
}

long offload_finish(struct session *session)
{
	const SSL_CIPHER *suite = openssl.SSL_get_current_cipher(session->ssl);
	bool is_1_3 = openssl.SSL_version(session->ssl) == TLS1_3_VERSION;
	const struct cipher *cipher = find_cipher(suite);
	long result = KGMP_TLS_RELAYED;
	struct keys keys[2];
	const char *digest;

	if (!session->for_kernel || !cipher || openssl.SSL_has_pending(session->ssl) ||
	    wants_small_records(session->ssl))
		return KGMP_TLS_RELAYED;
	digest = openssl.EVP_MD_get0_name(openssl.SSL_CIPHER_get_handshake_digest(suite));
	/* Until the kernel has taken the first key, a failure can still fall back on a relay. */
	if ((is_1_3 ? find_keys_1_3 : find_keys_1_2)(session, cipher, digest, keys) &&
	    !install(session, cipher, RECEIVING, &keys[RECEIVING]))
		result = install(session, cipher, SENDING, &keys[SENDING]) ?:
				 is_1_3					   ? KGMP_TLS_KERNEL_1_3 :
									     KGMP_TLS_KERNEL_1_2;
	explicit_bzero(keys, sizeof(keys));
	return result;
}
