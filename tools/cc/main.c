// SPDX-License-Identifier: MIT
/* kgmp-cc, the executable behind "kgmp build", "kgmp cc" and "kgmp objdump". */
#include <string.h>

#include "program.h"

static void make_image(const struct options *options)
{
	struct program program = { .options = options };

	compile(&program);
	lower(&program);
	write_image(&program);
}

static void build(int argc, char **argv)
{
	struct options options;

	parse_options(&options, argc, argv);
	if (options.native)
		build_native(&options);
	else
		make_image(&options);
}

static void drive(int argc, char **argv)
{
	struct options options;

	if (run_driver(&options, argc, argv))
		make_image(&options);
}

int main(int argc, char **argv)
{
	const char *command = argc > 1 ? argv[1] : "";

	if (!strcmp(command, "objdump"))
		list_image(argc - 1, argv + 1);
	else if (!strcmp(command, "cc"))
		drive(argc - 1, argv + 1);
	else if (!strcmp(command, "build"))
		build(argc - 1, argv + 1);
	else
		build(argc, argv);
	return 0;
}
