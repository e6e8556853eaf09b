#include "util/symbol/demangle.h"

#include "util/base/text.h"

/* Keeps out libiberty.h, whose xmemdup() is not ours. */
#define LIBIBERTY_H
#include <libiberty/demangle.h>

/* libiberty's own limit refuses C++ names past 1,024 bytes. It needs stack in proportion. */
#define MAX_MANGLED_LENGTH 16384

/* The D demangler calls this. libiberty's own would bring a second xmalloc() into the link. */
void *xrealloc(void *memory, size_t size);
void *xrealloc(void *memory, size_t size)
{
	return xreallocarray(memory, size, 1);
}

static char *demangle_bare(const char *name, int options)
{
	if (text_after(name, "_D"))
		return dlang_demangle(name, options);

	/* Rust first: its legacy names are valid C++ names too. */
	char *rust = rust_demangle(name, options);

	return rust ? rust : cplus_demangle_v3(name, options | DMGL_NO_RECURSE_LIMIT);
}

const char *demangle(struct arena *arena, const char *name, bool in_full)
{
	size_t length = strcspn(name, "@");

	if (name[0] != '_' || length > MAX_MANGLED_LENGTH)
		return name;

	AUTO_FREE char *mangled = xstrndup(name, length);
	AUTO_FREE char *plain = demangle_bare(mangled, in_full ? DMGL_PARAMS | DMGL_ANSI : 0);

	if (!plain)
		return name;

	AUTO_FREE char *whole = xasprintf("%s%s", plain, name + length);

	return arena_string(arena, whole, strlen(whole));
}
