/* The text of source files, each read once. Start it zeroed, but for any prefix. */
#pragma once

#include "util/base/map.h"
#include "util/base/text.h"
#include "util/symbol/source.h"

struct source_text {
	/* Where it was sought. */
	char *path;
	/* Why it has no lines, or NULL. */
	struct error *error;
	/* When it was last written, in seconds since 1970. */
	s64 modified;
	char *contents;
	VECTOR(const char *) lines;
};

struct source_texts {
	/* Goes before an absolute path, once `strip` folders are taken from its start. */
	const char *prefix;
	u32 strip;
	struct map by_path;
};

/*
 * `file` is that of a line of `object`, under whose --symfs it is sought first. That may be NULL.
 */
const struct source_text *source_texts_get(struct source_texts *texts, struct object *object,
					   const char *file);
/* Without its line ending, and not escaped. NULL if the file cannot be read or is too short. */
const char *source_texts_line(struct source_texts *texts, struct source_line line);
void source_texts_release(struct source_texts *texts);
