/* The ways to add counters up. Each puts a counter in a bin, and a bin gets a row for each event.
 */
#pragma once

#include "util/capture/counters.h"

struct bin {
	/* Counters with the same key are added. Bins are shown in rising order of it. */
	s64 key;
	char name[32];
};

struct aggregation {
	struct bin (*bin_of)(const struct counter *counter);
	/* What a bin is, as JSON names it; NULL if there is only one. */
	const char *kind;
	/* Text and CSV put this before a bin's name; text pads the two to `width`. */
	const char *prefix;
	int width;
	/* Over that column when intervals are printed. */
	const char *heading;
};

enum aggregation_mode {
	AGGREGATE_ALL,
	AGGREGATE_BY_CPU,
};

extern const struct aggregation aggregations[];
