/* Why counts are missing, where that can be told, so that the user can be shown the way out. */
#pragma once

#include "util/analysis/counts.h"

enum count_gap {
	/* The NMI watchdog holds a counter, and an event never got one. */
	GAP_WATCHDOG = 1 << 0,
	/* A group never got its counters all at once. */
	GAP_GROUP = 1 << 1,
	GAP_FORBIDDEN = 1 << 2,
};

/* A mask of the gaps in a table. */
unsigned int count_gaps(const struct count_table *table);
/* Whether the workload used much CPU time in the last period that its counters did not see. */
bool workload_escaped(const struct period *period, u64 longest_time_enabled);
