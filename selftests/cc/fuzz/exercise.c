// SPDX-License-Identifier: GPL-2.0-only
/* All that libkgmp does with an image, on a stack of noise. */
#include "exercise.h"

#include <stdlib.h>
#include <string.h>

#define ARENA ((5ULL << 32) + KGMP_ARENA_GUARD)
#define MAX_FRAMES 40
#define TASKS 8

static uint32_t pick_pc(const struct kgmp_image *image, uint64_t noise)
{
	uint32_t shard = noise % image->nr_shards;

	return kgmp_first_pc(shard) +
	       noise / image->nr_shards % kgmp_image_shard(image, shard).count;
}

/* Most words look like return addresses, so that traces go on for a while. */
static int read_noise(void *context, uint64_t address, void *buffer, size_t size)
{
	const struct kgmp_image *image = context;

	for (size_t i = 0; i < size; i += sizeof(uint32_t)) {
		uint64_t noise = (address + i) * 0x9e3779b97f4a7c15 >> 20;
		uint32_t word = pick_pc(image, noise) | (noise & KGMP_RETURN_SEGMENT);

		memcpy((char *)buffer + i, &word, sizeof(word));
	}
	return 0;
}

static bool owns(const struct kgmp_image *image, const char *text)
{
	const char *end = image->strings + kgmp_image_count(image, KGMP_SECTION_STRINGS);

	return text >= image->strings && text < end && memchr(text, 0, end - text);
}

static bool trace(const struct kgmp_image *image, uint32_t pc)
{
	struct kgmp_task_info task = { .sp = ARENA + pc,
				       .pc = pc,
				       .spawn_pc = pc,
				       .fn = 256 + pc % 64 };
	struct kgmp_frame frames[MAX_FRAMES + 1];
	int count = kgmp_unwind(image, &task, read_noise, (void *)image, frames, MAX_FRAMES);

	count += kgmp_spawn_site(image, &task, &frames[count]);
	for (int i = 0; i < count; i++)
		if (!owns(image, frames[i].function) || !owns(image, frames[i].file))
			return false;
	return true;
}

bool exercise_image(const struct kgmp_image *image)
{
	void *globals = malloc(kgmp_image_count(image, KGMP_SECTION_DATA) ?: 1);

	free(kgmp_image_link_code(image, ARENA, 3));
	if (globals)
		kgmp_image_link_data(image, ARENA, globals);
	free(globals);
	kgmp_image_function(image, "main");
	kgmp_image_global(image, "absent");
	for (uint64_t i = 0; i <= TASKS; i++)
		if (!trace(image,
			   pick_pc(image, i * kgmp_image_count(image, KGMP_SECTION_CODE) / TASKS)))
			return false;
	return true;
}
