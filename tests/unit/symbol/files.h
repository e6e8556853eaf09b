/* What the tests of symbol sources share. */
#pragma once

#include "tests/support/unit.h"
#include "util/base/file.h"
#include "util/symbol/object.h"

static inline void write_bytes(const char *path, const void *bytes, size_t size)
{
	const char *slash = strrchr(path, '/');
	AUTO_FREE char *folder = xstrndup(path, slash ? slash - path : 0);

	assert_ok(directory_create(folder, 0700));

	FILE *file = fopen(path, "w");

	assert_non_null(file);
	assert_int_equal(fwrite(bytes, 1, size, file), size);
	assert_int_equal(fclose(file), 0);
}

static inline void write_text(const char *path, const char *text)
{
	write_bytes(path, text, strlen(text));
}

static inline void object_set_free_at(struct object_set **set)
{
	object_set_free(*set);
}

/* Declares `set`, with the symbol options that follow. */
#define OBJECT_SET(set, ...)           \
	OWNED(object_set)(set) = NULL; \
	assert_ok(object_set_new(&(struct symbol_options){ __VA_ARGS__ }, &(set)))

static inline const char *name_at(struct object *object, u64 position)
{
	const struct symbol *symbol = object_find_symbol(object, position);

	return symbol ? symbol_name(object, symbol) : "";
}
