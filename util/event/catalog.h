/* The events that exist on this machine, for `perf list`. */
#pragma once

#include "util/base/arena.h"
#include "util/base/text.h"

/* In the order in which they are listed. */
enum catalog_kind {
	CATALOG_HARDWARE,
	CATALOG_SOFTWARE,
	CATALOG_TOOL,
	CATALOG_CACHE,
	CATALOG_PMU,
	/* Not events but patterns for them, such as "rNNN". */
	CATALOG_RAW_SYNTAX,
	CATALOG_BREAKPOINT_SYNTAX,
	CATALOG_TRACEPOINT,
};

/* Only the name is never NULL. */
struct catalog_entry {
	enum catalog_kind kind;
	const char *name;
	/* The name with its other spelling: "page-faults OR faults". */
	const char *spellings;
	const char *description;
	/* The same event by numbers, as -e would take it. */
	const char *encoding;
	/* The order of discovery, which the few unsorted kinds keep. */
	size_t rank;
};

/* It owns its entries' strings. A zeroed catalog is empty. */
struct catalog {
	VECTOR(struct catalog_entry) entries;
	struct arena strings;
};

/*
 * Appends the events that `wanted` selects: a kind such as "sw", part of a name, a glob, or NULL
 * for all. An error means that tracepoints are out of reach; the others are there all the same.
 */
struct error *catalog_add(struct catalog *catalog, const char *wanted) MUST_CHECK;
void catalog_release(struct catalog *catalog);
