// SPDX-License-Identifier: GPL-2.0-only
/* Prints what the functions on text and integers give, to compare with the system's library. */
#include <arpa/inet.h>
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>

#include "common.h"

static int sign(int value)
{
	return (value > 0) - (value < 0);
}

/* Every size up to several blocks, at every alignment and with each kind of overlap. */
static void moves(void)
{
	unsigned char area[160], copy[160];
	uint64_t hash = 0, state = 1;

	for (size_t size = 0; size <= 80; size++) {
		for (size_t offset = 0; offset < 9; offset++) {
			size_t other = next_random(&state) % 48;

			for (size_t i = 0; i < sizeof(area); i++)
				area[i] = i * 7 + size;
			memset(copy, OPAQUE(0), sizeof(copy));
			memset(copy + offset, OPAQUE(0x1a5), size + other / 2);
			memcpy(copy + other, area + offset, size);
			copy[other + next_random(&state) % 96] ^= 0x80;
			hash = mix(hash, sign(memcmp(copy + other, area + offset, size)));
			memmove(area + 20 + offset, area + other, size);
			hash = mix_bytes(mix_bytes(hash, area, sizeof(area)), copy, sizeof(copy));
		}
	}
	SHOW("%lx", hash);
}

/* One odd byte at each place of a long block, and just outside it, from several alignments. */
static void scans(void)
{
	static unsigned char area[600], other[600];
	uint64_t hash = 0;

	for (size_t i = 0; i < sizeof(area); i++)
		area[i] = other[i] = i * 37 % 254 + 1;
	for (size_t start = 1; start < 70; start += 7) {
		for (size_t odd = start - 1, size = 400 + start % 13; odd <= start + size; odd++) {
			unsigned char byte = odd % 2 ? 0 : 0xff, *found;

			area[odd] = byte;
			found = memchr(area + start, OPAQUE(byte + 0x100), size);
			hash = mix(hash, found ? found - area : 0);
			hash = mix(hash, sign(memcmp(area + start, other + start, size)));
			if (odd >= start)
				hash = mix(hash,
					   byte ? 0 :
						  strnlen((char *)area + start, OPAQUE(SIZE_MAX)));
			area[odd] = other[odd];
		}
	}
	SHOW("%lx", hash);
}

static void strings(void)
{
	const char *text = OPAQUE("the quick brown fox, the lazy d\303\266g");
	char words[64], *rest;

	SHOW("%zu", strlen(text));
	SHOW("%s", strstr(text, "the lazy"));
	SHOW("%s", strrchr(text, 'o'));
	SHOW("%zu", strcspn(text, ",x"));
	SHOW("%d", sign(strcmp(text + 30, "dog")));
	SHOW("%d", sign(strncasecmp(text, "THE QUICK", 9)));
	snprintf(words, sizeof(words), "%s", text);
	for (char *word = strtok_r(words, " ,", &rest); word; word = strtok_r(NULL, " ,", &rest))
		SHOW("%s", word);
	SHOW("%s", strerror(ENOENT));
	SHOW("%s", strerror(ECONNREFUSED));
}

static void classes(void)
{
	for (int c = -1; c < 256; c++)
		printf("%x%x%02x", !!isalpha(c) + 2 * !!isdigit(c) + 4 * !!isspace(c),
		       !!ispunct(c) + 2 * !!isxdigit(c) + 4 * !!isprint(c), toupper(c));
	putchar('\n');
}

static void integers(void)
{
	static const char *const texts[] = { "0",
					     " -42x",
					     "0x7fffffffffffffff",
					     "0777",
					     "+",
					     "9223372036854775808",
					     "-9223372036854775809" };

	for (size_t i = 0; i < COUNT(texts); i++) {
		char *end;
		long value;

		errno = 0;
		value = strtol(texts[i], &end, 0);
		printf("%ld %td %d", value, end - texts[i], errno == ERANGE);
		printf(" %lu\n", strtoul(texts[i], NULL, 16));
	}
}

static void formats(void)
{
	char small[8], word[16], *made;
	int number, hex, used;

	printf("[%5d|%-5d|%05d|%+d|%#x|%#o|%c|%%|%hhd]\n", 42, 42, -42, 42, 255, 8, 'c', (char)-3);
	printf("[%ld|%lu|%zu|%*s|%-6.3s|%.0d]\n", LONG_MIN, ULONG_MAX, sizeof(long), 7, "r", "left",
	       0);
	printf("%2$s %1$s\n", "second", "first");
	SHOW("%d", snprintf(small, sizeof(small), "%s-%d", OPAQUE("truncated"), 12345));
	SHOW("%s", small);
	SHOW("%d", asprintf(&made, "%5000d", 1));
	SHOW("%s", made + 4990);
	free(made);
	SHOW("%d",
	     sscanf(OPAQUE("-17 ff abc,rest"), "%d %x %15[a-z]%n", &number, &hex, word, &used));
	printf("%d %d %s %d\n", number, hex, word, used);
}

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static void sorting(void)
{
	static int values[2000];
	uint64_t state = 2;
	int key;

	for (size_t i = 0; i < COUNT(values); i++)
		values[i] = next_random(&state) % 5000;
	key = values[7];
	qsort(values, COUNT(values), sizeof(int), compare);
	SHOW("%lx", mix_bytes(0, values, sizeof(values)));
	SHOW("%d", *(int *)bsearch(&key, values, COUNT(values), sizeof(int), compare));
}

static void addresses(void)
{
	static const char *const texts[] = { "192.0.2.1",	"1.2.3",
					     "256.1.1.1",	"::1",
					     "1::2::3",		"2001:db8:0:0:1:0:0:1",
					     "::ffff:192.0.2.1" };

	for (size_t i = 0; i < COUNT(texts); i++) {
		int family = strchr(texts[i], ':') ? AF_INET6 : AF_INET;
		char text[INET6_ADDRSTRLEN];
		struct in6_addr address;

		if (inet_pton(family, texts[i], &address) == 1)
			puts(inet_ntop(family, &address, text, sizeof(text)));
		else
			puts("no address");
	}
	SHOW("%x", htonl(OPAQUE(0x01020304)));
}

/* Hosts share these with tasks, and the module reads some. */
static void layouts(void)
{
	printf("%zu %zu %zu\n", sizeof(struct stat), offsetof(struct stat, st_size),
	       offsetof(struct stat, st_mtim));
	printf("%zu %zu\n", sizeof(struct dirent), offsetof(struct dirent, d_name));
	printf("%zu %zu\n", sizeof(struct msghdr), offsetof(struct msghdr, msg_flags));
	printf("%zu %zu\n", sizeof(struct sockaddr_storage), sizeof(struct sockaddr_in6));
	printf("%zu %zu %zu\n", sizeof(struct tm), sizeof(struct timeval), sizeof(struct flock));
	printf("%x %x %d %d %d\n", O_DIRECTORY, SOCK_NONBLOCK, SO_REUSEPORT, SOMAXCONN, ECANCELED);
}

static void options(int argc, char **argv)
{
	static const struct option known[] = { { "name", required_argument, NULL, 'n' }, {} };
	int option;

	while ((option = getopt_long(argc, argv, "vn:", known, NULL)) != -1)
		printf("%c %s\n", option, option == 'n' ? optarg : "");
	SHOW("%s", argv[optind]);
	SHOW("%s", getenv("GREETING"));
	SHOW("%d", setenv("ADDED", "later", 0));
	SHOW("%s", getenv("ADDED"));
}

int main(int argc, char **argv)
{
	moves();
	scans();
	strings();
	classes();
	integers();
	formats();
	sorting();
	addresses();
	layouts();
	options(argc, argv);
	return 0;
}
