// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=host
/* No damage to an image or a stack takes the code that reads them out of bounds. */
#include <errno.h>

#include "harness.h"
#include "fuzz/exercise.h"
#include "sharded.kgmp.h"
#include "small_tls.kgmp.h"

#define MUTATIONS 20000

static int try_open(const void *bytes, size_t size)
{
	struct kgmp_image image;
	const char *why = NULL;
	int err = kgmp_image_open(&image, bytes, size, &why);

	if (!err && !exercise_image(&image))
		err = -EFAULT;
	else if (err && (!why || strchr(why, '\n')))
		err = -EINVAL;
	kgmp_image_close(&image);
	return err;
}

/* clang-format off */
FIXTURE(image) {};

FIXTURE_VARIANT(image) {
	const unsigned char *bytes;
	size_t size;
	uint32_t version;
};

FIXTURE_VARIANT_ADD(image, whole) { small_tls, sizeof(small_tls), 1 };
FIXTURE_VARIANT_ADD(image, sharded) { sharded, sizeof(sharded), 2 };
/* clang-format on */

FIXTURE_SETUP(image)
{
}

FIXTURE_TEARDOWN(image)
{
}

TEST_F(image, opens_at_any_alignment)
{
	char shifted[variant->size + 1];

	memcpy(shifted + 1, variant->bytes, variant->size);
	EXPECT_EQ(0, try_open(shifted + 1, variant->size));
}

TEST_F(image, every_truncation_is_refused)
{
	for (size_t size = 0; size < variant->size; size++)
		ASSERT_EQ(-ENOEXEC, try_open(variant->bytes, size));
}

/* A word of the header or of a table, where the offsets and indexes are. */
static size_t pick_word(const struct kgmp_image_header *header)
{
	size_t tables = header->sections[KGMP_SECTION_CODE_RELOCS].offset;

	if (random() % 2)
		return random() % (sizeof(struct kgmp_sharded_header) / 4);
	/* The table of shards comes last. */
	if (random() % 2)
		return header->size / 4 - 1 - random() % 16;
	return (tables + random() % (header->size - 4 - tables)) / 4;
}

TEST_F(image, damage_is_refused_or_harmless)
{
	uint32_t words[variant->size / 4 + 1];
	struct kgmp_image_header header;
	int refused = 0;

	memcpy(&header, variant->bytes, sizeof(header));
	memcpy(words, variant->bytes, variant->size);
	ASSERT_EQ(variant->version, header.version);
	srandom(1);
	for (int i = 0; i < MUTATIONS; i++) {
		size_t index = pick_word(&header);
		uint32_t saved = words[index];
		uint32_t values[] = { 0, UINT32_MAX, saved + 1, saved - 8,
				      saved ^ 1U << random() % 32 };
		int err;

		words[index] = values[random() % 5];
		err = try_open(words, variant->size);
		words[index] = saved;
		ASSERT_TRUE(!err || err == -ENOEXEC || err == -EPROTONOSUPPORT);
		refused += !!err;
	}
	EXPECT_GT(refused, MUTATIONS / 10);
	EXPECT_LT(refused, MUTATIONS);
}

TEST_HARNESS_MAIN
