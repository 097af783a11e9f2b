// SPDX-License-Identifier: MIT
/* Reads certificates, keys and authorities from their PEM files. */
#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "session.h"

#define MAX_FILE_MIB 16
#define MAX_FILE (MAX_FILE_MIB << 20)
#define INHERITED "/dev/fd/"

struct pem {
	const char *path;
	char *text;
	size_t size;
	struct kgmp_tls_report *report;
};

/* /dev/fd/N is duplicated, since opening it would need rights that the owner may have dropped. */
static int open_file(const char *path)
{
	const char *digits = path + strlen(INHERITED);
	char *end;
	long fd;

	if (strncmp(path, INHERITED, strlen(INHERITED)) != 0 || !isdigit((unsigned char)*digits))
		return open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	fd = strtol(digits, &end, 10);
	return fcntl(*end || fd > INT_MAX ? -1 : (int)fd, F_DUPFD_CLOEXEC, 0);
}

/* Reads a seekable file from its start, so that an inherited descriptor can be read again. */
static int read_all(struct pem *pem, int fd)
{
	for (;;) {
		size_t room = MAX_FILE + 1 - pem->size;
		ssize_t count = pread(fd, pem->text + pem->size, room, (off_t)pem->size);

		if (count < 0 && errno == ESPIPE)
			count = read(fd, pem->text + pem->size, room);
		if (count <= 0)
			return count ? -errno : 0;
		pem->size += (size_t)count;
		if (pem->size > MAX_FILE)
			return -EFBIG;
	}
}

static void pem_close(struct pem *pem)
{
	if (pem->text)
		explicit_bzero(pem->text, pem->size);
	free(pem->text);
	*pem = (struct pem){ .report = pem->report };
}

/* The buffer never grows, since realloc() would leave copies of a key behind. */
static int pem_open(struct pem *pem, const char *path)
{
	int fd, err;

	pem_close(pem);
	pem->path = path;
	pem->text = malloc(MAX_FILE + 1);
	if (!pem->text)
		return -ENOMEM;
	fd = open_file(path);
	err = fd < 0 ? -errno : read_all(pem, fd);
	if (fd >= 0)
		close(fd);
	if (err == -EFBIG)
		return report_error(pem->report, err, "%s is larger than %d MiB", path,
				    MAX_FILE_MIB);
	return err ? report_error(pem->report, err, "cannot read %s: %s", path, strerror(-err)) : 0;
}

/* Without this callback, OpenSSL would ask for a passphrase at the terminal. */
/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int no_passphrase(char *buffer, int size, int writing, void *asked)
{
	(void)buffer, (void)size, (void)writing;
	*(bool *)asked = true;
	return -1;
}

/* Calls @use with each certificate in the file. There must be one. */
static int use_certificates(const struct pem *pem, SSL_CTX *context,
			    bool (*use)(SSL_CTX *context, X509 *certificate))
{
	BIO *bio = openssl.BIO_new_mem_buf(pem->text, (int)pem->size);
	bool used = true, asked;
	X509 *certificate;
	int count = 0;

	if (!bio)
		return -ENOMEM;
	openssl.ERR_clear_error();
	while (used &&
	       (certificate = openssl.PEM_read_bio_X509(bio, NULL, no_passphrase, &asked))) {
		used = use(context, certificate);
		openssl.X509_free(certificate);
		count += used;
	}
	openssl.BIO_free(bio);
	if (!used || ERR_GET_REASON(openssl.ERR_peek_last_error()) != PEM_R_NO_START_LINE)
		return report_error(pem->report, -EINVAL, "cannot use certificate %d of %s: %s",
				    count + 1, pem->path, openssl_reason());
	if (!count)
		return report_error(pem->report, -EINVAL, "%s has no certificate in PEM format",
				    pem->path);
	return 0;
}

static bool add_to_chain(SSL_CTX *context, X509 *certificate)
{
	if (!openssl.SSL_CTX_get0_certificate(context))
		return openssl.SSL_CTX_use_certificate(context, certificate);
	return openssl.SSL_CTX_ctrl(context, SSL_CTRL_CHAIN_CERT, 1, certificate);
}

static bool trust(SSL_CTX *context, X509 *certificate)
{
	return openssl.X509_STORE_add_cert(openssl.SSL_CTX_get_cert_store(context), certificate);
}

/* A server names its authorities, so that a client can choose among its certificates. */
static bool trust_and_name(SSL_CTX *context, X509 *certificate)
{
	return trust(context, certificate) && openssl.SSL_CTX_add_client_CA(context, certificate);
}

static int use_key(const struct pem *pem, SSL_CTX *context, const char *certificate)
{
	BIO *bio = openssl.BIO_new_mem_buf(pem->text, (int)pem->size);
	bool asked = false;
	EVP_PKEY *key;
	int err = 0;

	if (!bio)
		return -ENOMEM;
	key = openssl.PEM_read_bio_PrivateKey(bio, NULL, no_passphrase, &asked);
	openssl.BIO_free(bio);
	openssl.ERR_clear_error();
	if (!key)
		return report_error(pem->report, -ENOKEY,
				    asked ? "the key in %s needs a passphrase" :
					    "%s has no private key in PEM format",
				    pem->path);
	if (!openssl.X509_check_private_key(openssl.SSL_CTX_get0_certificate(context), key))
		err = report_error(pem->report, -EKEYREJECTED,
				   "the key in %s does not match the certificate in %s", pem->path,
				   certificate);
	else if (!openssl.SSL_CTX_use_PrivateKey(context, key))
		err = report_error(pem->report, -EINVAL, "cannot use the key in %s: %s", pem->path,
				   openssl_reason());
	openssl.EVP_PKEY_free(key);
	return err;
}

static int load_identity(struct pem *pem, SSL_CTX *context, const char *chain, const char *key)
{
	int err = pem_open(pem, chain) ?: use_certificates(pem, context, add_to_chain);

	if (!err && *key && strcmp(key, chain) != 0)
		err = pem_open(pem, key);
	return err ?: use_key(pem, context, chain);
}

static int load_authorities(struct pem *pem, SSL_CTX *context, const char *path, bool is_server)
{
	struct stat status;

	if (!stat(path, &status) && S_ISDIR(status.st_mode))
		return openssl.SSL_CTX_load_verify_dir(context, path) ? 0 : -ENOMEM;
	return pem_open(pem, path) ?:
		       use_certificates(pem, context, is_server ? trust_and_name : trust);
}

int credentials_load(SSL_CTX *context, const struct kgmp_tls_settings *settings,
		     struct kgmp_tls_report *report)
{
	struct pem pem = { .report = report };
	int err = 0;

	if (*settings->certificate)
		err = load_identity(&pem, context, settings->certificate, settings->key);
	if (!err && *settings->authorities)
		err = load_authorities(&pem, context, settings->authorities, settings->is_server);
	pem_close(&pem);
	return err;
}
