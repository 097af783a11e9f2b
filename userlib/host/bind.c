// SPDX-License-Identifier: MIT
/*
 * Binds imports by name. Only what the owner offers can be bound: the functions in its own list,
 * and those that the libraries it names define themselves. dlsym() also searches a library's
 * dependencies, so without a further check every library would offer system().
 */
#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <kgmp/kgmp.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>

#include "bind.h"

#define fail(options, error, ...) \
	(snprintf((options)->log, (options)->log ? (options)->log_size : 0, __VA_ARGS__), error)

/* A library stays loaded, since it may have started threads or registered handlers. */
static void *open_library(const char *name)
{
	return dlopen(name, RTLD_NOW | RTLD_NODELETE);
}

static bool is_c_library(const struct link_map *library)
{
	return !strcmp(basename(library->l_name), LIBC_SO);
}

/*
 * Returns the function if the library @handle defines it itself, and otherwise NULL. If one of the
 * library's dependencies defines it, sets *@dependency to that file's name.
 */
static void *find_in(void *handle, const char *name, const char **dependency)
{
	void *function = dlsym(handle, name);
	struct link_map *library, *home;
	const Elf64_Sym *symbol;
	Dl_info info;

	if (!function || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&library) ||
	    !dladdr1(function, &info, (void **)&home, RTLD_DL_LINKMAP) ||
	    !dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) ||
	    (symbol && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT))
		return NULL;
	/* The C library takes time() and a few others from the vDSO. */
	if ((uintptr_t)info.dli_fbase == getauxval(AT_SYSINFO_EHDR)) {
		if (is_c_library(library))
			return function;
		*dependency = LIBC_SO;
		return NULL;
	}
	if (home != library) {
		*dependency = basename(home->l_name);
		return NULL;
	}
	/*
	 * If the process has replaced malloc(), memory from other libraries needs the replacement's
	 * free(). So the C library's names are looked up as the process sees them.
	 */
	return is_c_library(library) ? dlsym(RTLD_DEFAULT, name) : function;
}

static int bind_one(struct kgmp_import *wanted, const struct kgmp_options *options)
{
	const char *dependency = NULL;

	for (const struct kgmp_import *own = options->imports; own && own->name; own++) {
		if (own->function && !strcmp(own->name, wanted->name)) {
			wanted->function = own->function;
			return 0;
		}
	}
	for (const char *const *name = options->libraries; name && *name; name++) {
		void *handle = open_library(*name), *function;

		if (!handle)
			return fail(options, -ENOMEM, "%s", dlerror());
		function = find_in(handle, wanted->name, &dependency);
		dlclose(handle);
		if (function) {
			wanted->function = (void (*)(void))function;
			return 0;
		}
	}
	return fail(options, -ENOENT,
		    "the program imports '%.200s', which no library given has: add %s",
		    wanted->name, dependency ?: "one that does");
}

int __kgmp_bind(struct kgmp_import *wanted, const struct kgmp_options *options)
{
	int err = 0;

	for (const char *const *name = options->libraries; name && *name; name++) {
		void *handle = **name ? open_library(*name) : NULL;

		if (!handle)
			return fail(options, -ELIBACC, "cannot load the library '%s': %s", *name,
				    **name ? dlerror() : "its name is empty");
		dlclose(handle);
	}
	for (; wanted->name && !err; wanted++)
		err = bind_one(wanted, options);
	return err;
}
