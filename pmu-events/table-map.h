/* Which files describe a CPU, as a mapfile.csv says in the kernel's layout or in Intel's. */
#pragma once

#include "util/base/text.h"

struct table_source {
	char *path;
	/* The PMU of all its entries, on a CPU with several kinds of core; or NULL. */
	const char *pmu;
};

/* It owns its paths. A zeroed map is empty. */
struct table_map {
	VECTOR(struct table_source) sources;
	/* The files that define what "ArchStdEvent" names. */
	struct string_list standards;
	/* In the kernel's layout, a file's name is the topic of its events. */
	bool names_topics;
};

/*
 * Looks for map files in and under `folder`, and follows one that has files for the CPU: the
 * kernel's, if there is a choice. Appends a message to `problems` for whatever is broken.
 */
void table_map_read(struct table_map *map, const char *folder, const char *cpuid,
		    struct string_list *problems);
void table_map_release(struct table_map *map);
