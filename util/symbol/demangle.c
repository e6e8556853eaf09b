#include "util/symbol/demangle.h"

#include <setjmp.h>

#include "util/base/output.h"
#include "util/base/text.h"

/* Keeps out libiberty.h, whose xmemdup() is not ours. */
#define LIBIBERTY_H
#include <libiberty/demangle.h>

/* libiberty's own limit refuses C++ names past 1,024 bytes. It needs stack in proportion. */
#define MAX_MANGLED_LENGTH 16384
/* With back-references, a short name can stand for an exponentially long one. */
#define MAX_PLAIN_LENGTH (1 << 20)

struct collector {
	struct output *plain;
	jmp_buf too_long;
};

/* The D demangler calls this. libiberty's own would bring a second xmalloc() into the link. */
void *xrealloc(void *memory, size_t size);
void *xrealloc(void *memory, size_t size)
{
	return xreallocarray(memory, size, 1);
}

static void collect(const char *piece, size_t size, void *argument)
{
	struct collector *collector = argument;

	if (collector->plain->size > MAX_PLAIN_LENGTH)
		longjmp(collector->too_long, 1);
	output_bytes(collector->plain, piece, size);
}

static bool demangle_rust_or_cplusplus(const char *name, int options, struct output *plain)
{
	struct collector collector = { .plain = plain };

	if (setjmp(collector.too_long))
		return false;
	/* Rust first: its legacy names are valid C++ names too. */
	if (rust_demangle_callback(name, options, collect, &collector))
		return true;
	output_clear(plain);
	return cplus_demangle_v3_callback(name, options | DMGL_NO_RECURSE_LIMIT, collect,
					  &collector);
}

static bool demangle_d(const char *name, int options, struct output *plain)
{
	AUTO_FREE char *text = dlang_demangle(name, options);

	if (text)
		output_string(plain, text);
	return text;
}

const char *demangle(struct arena *arena, const char *name, bool in_full)
{
	size_t length = strcspn(name, "@");

	if (name[0] != '_' || length > MAX_MANGLED_LENGTH)
		return name;

	int options = in_full ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;
	AUTO_FREE char *mangled = xstrndup(name, length);
	AUTO(output_release) struct output plain = { 0 };

	if (!(name[1] == 'D' ? demangle_d : demangle_rust_or_cplusplus)(mangled, options, &plain))
		return name;
	output_string(&plain, name + length);
	return arena_string(arena, plain.bytes, plain.size);
}
