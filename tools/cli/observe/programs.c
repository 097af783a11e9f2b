// SPDX-License-Identifier: MIT
/*
 * Events give functions as numbers, and only the runtime's image has their names. The recorded
 * command may be gone before its first event is read, so libkgmp leaves its images in a directory.
 * The image of any other process is read from that process's memory.
 */
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "file.h"
#include "image_export.h"
#include "programs.h"
#include "remote.h"
#include "support.h"

static char directory[PATH_MAX - sizeof("/4294967295.kgmp")];
static void *programs;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

static void remove_directory(void)
{
	nftw(directory, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

void programs_init(void)
{
	const char *parent = getenv("TMPDIR") ?: P_tmpdir;

	remote_init();
	snprintf(directory, sizeof(directory), "%s/kgmp-XXXXXX", parent);
	if (!mkdtemp(directory))
		die("cannot make a directory in %s: %m", parent);
	atexit(remove_directory);
	if (setenv(IMAGE_DIRECTORY_VARIABLE, directory, true))
		die("%m");
}

static int compare_programs(const void *a, const void *b)
{
	return ORDER(((const struct program *)a)->runtime, ((const struct program *)b)->runtime);
}

static struct program *intern(uint32_t runtime)
{
	const struct program key = { .runtime = runtime };

	return tree_intern(&programs, &key, sizeof(key), compare_programs);
}

void program_set_name(uint32_t runtime, const char *name)
{
	struct program *program = intern(runtime);

	snprintf(program->name, sizeof(program->name), "%s", name);
}

static void read_exported(struct program *program)
{
	char path[PATH_MAX], *bytes;
	const char *why;
	long size;

	snprintf(path, sizeof(path), IMAGE_PATH_FORMAT, directory, program->runtime);
	size = file_read(path, &bytes);
	if (size < 0)
		return;
	program->of_command = true;
	kgmp_image_open(&program->image, bytes, (size_t)size, &why);
	free(bytes);
	remove(path);
}

static void read_alive(struct program *program)
{
	struct kgmp_ioc_inspect runtime;

	if (!remote_find(program->runtime, &runtime) || runtime.id != program->runtime)
		return;
	program_set_name(runtime.id, runtime.name);
	if (!program->image.header)
		remote_image(&runtime, &program->image);
}

const struct program *program_of(uint32_t runtime)
{
	struct program *program = intern(runtime);

	if (!program->looked_up) {
		program->looked_up = true;
		read_exported(program);
		read_alive(program);
	}
	return program;
}

const char *program_task_name(const struct program *program, uint32_t fn)
{
	const char *name = program->image.header ? kgmp_image_function_name(&program->image, fn) :
						   NULL;
	size_t prefix = strlen(KGMP_EXPORT_PREFIX);

	if (!name)
		return *program->name ? program->name : "unknown";
	return strncmp(name, KGMP_EXPORT_PREFIX, prefix) ? name : name + prefix;
}
