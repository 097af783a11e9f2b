/* SPDX-License-Identifier: MIT */
/* The system's OpenSSL, opened on first use, so that a program without TLS does not need it. */
#ifndef KGMP_HOST_TLS_OPENSSL_H
#define KGMP_HOST_TLS_OPENSSL_H

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/kdf.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

/* clang-format off */
#define OPENSSL_FUNCTIONS(X)									\
	X(BIO_clear_flags) X(BIO_ctrl) X(BIO_free) X(BIO_get_data) X(BIO_get_new_index)		\
	X(BIO_meth_new) X(BIO_meth_set_ctrl) X(BIO_meth_set_read) X(BIO_meth_set_write)		\
	X(BIO_new) X(BIO_new_mem_buf) X(BIO_s_mem) X(BIO_set_data) X(BIO_set_flags)		\
	X(BIO_set_init) X(ERR_clear_error) X(ERR_peek_error) X(ERR_peek_last_error)		\
	X(ERR_reason_error_string) X(EVP_KDF_CTX_free) X(EVP_KDF_CTX_new) X(EVP_KDF_derive)	\
	X(EVP_KDF_fetch) X(EVP_KDF_free) X(EVP_MD_get0_name) X(EVP_PKEY_free)			\
	X(OPENSSL_hexstr2buf_ex) X(OPENSSL_init_ssl) X(PEM_read_bio_PrivateKey)			\
	X(PEM_read_bio_X509) X(SSL_CIPHER_get_cipher_nid) X(SSL_CIPHER_get_handshake_digest)	\
	X(SSL_CIPHER_standard_name) X(SSL_CTX_clear_options) X(SSL_CTX_ctrl) X(SSL_CTX_free)	\
	X(SSL_CTX_get0_certificate) X(SSL_CTX_get_cert_store) X(SSL_CTX_add_client_CA)		\
	X(SSL_CTX_load_verify_dir) X(SSL_CTX_new) X(SSL_CTX_set_alpn_protos)			\
	X(SSL_CTX_set_alpn_select_cb) X(SSL_CTX_set_default_verify_paths)			\
	X(SSL_CTX_set_keylog_callback) X(SSL_CTX_set_options)					\
	X(SSL_CTX_set_session_id_context) X(SSL_CTX_set_verify) X(SSL_CTX_use_PrivateKey)	\
	X(SSL_CTX_use_certificate) X(SSL_SESSION_get_master_key)				\
	X(SSL_SESSION_get_max_fragment_length) X(SSL_ctrl) X(SSL_do_handshake) X(SSL_free)	\
	X(SSL_get0_alpn_selected) X(SSL_get0_param) X(SSL_get0_peer_certificate)		\
	X(SSL_get_client_random) X(SSL_get_current_cipher) X(SSL_get_error) X(SSL_get_ex_data)	\
	X(SSL_get_server_random) X(SSL_get_servername) X(SSL_get_session)			\
	X(SSL_get_verify_mode) X(SSL_get_verify_result) X(SSL_has_pending) X(SSL_is_server)	\
	X(SSL_new) X(SSL_peek) X(SSL_read) X(SSL_select_next_proto) X(SSL_set_accept_state)	\
	X(SSL_set_bio) X(SSL_set_connect_state) X(SSL_set_ex_data) X(SSL_set_msg_callback)	\
	X(SSL_shutdown) X(SSL_version) X(SSL_write) X(TLS_method) X(X509_NAME_print_ex)		\
	X(X509_STORE_add_cert) X(X509_VERIFY_PARAM_set1_host) X(X509_VERIFY_PARAM_set1_ip_asc)	\
	X(X509_VERIFY_PARAM_set_hostflags) X(X509_check_private_key) X(X509_free)		\
	X(X509_get_subject_name) X(X509_verify_cert_error_string)
/* clang-format on */

#define OPENSSL_POINTER(name) __typeof__(name) *(name);

struct openssl {
	OPENSSL_FUNCTIONS(OPENSSL_POINTER)
};

extern struct openssl openssl;

/* Fills in @openssl. Returns NULL, or why it cannot. */
const char *openssl_load(void);
/* The first of this thread's errors, in words. */
const char *openssl_reason(void);

#endif
