/* The table of `perf list`. */
#pragma once

#include "util/base/output.h"
#include "util/event/catalog.h"

struct catalog_style {
	/* For a reader: a title comes first, and blank lines part the kinds. */
	bool titled;
	bool descriptions;
	bool encodings;
};

void catalog_print(struct output *out, const struct catalog *catalog, struct catalog_style style);
/* Only the names that -e takes, on one line. */
void catalog_print_names(struct output *out, const struct catalog *catalog);
