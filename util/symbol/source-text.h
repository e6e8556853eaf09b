/* The text of source files by line. Each file is read once. Start it zeroed. */
#pragma once

#include "util/base/map.h"
#include "util/symbol/source.h"

struct source_texts {
	/* By the address of the path. */
	struct map files;
};

/* Without its line ending, and not escaped. NULL if the file cannot be read or is too short. */
const char *source_texts_line(struct source_texts *texts, struct source_line line);
void source_texts_release(struct source_texts *texts);
