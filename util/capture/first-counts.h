/*
 * `record -s` for the threads that the counters were opened on. The kernel sends a READ record only
 * for a thread that inherited its counter, so theirs is the counter's total less all of those.
 */
#pragma once

#include "util/base/output.h"
#include "util/capture/counters.h"
#include "util/machine/machine.h"

/* What the heirs of one counter have reported. */
struct heirs {
	u64 count;
	u64 sum;
};

/* A zeroed one is empty. */
struct first_counts {
	struct intern_table ids;
	/* By interned counter id. */
	VECTOR(struct heirs) heirs;
	VECTOR(int) anchors;
};

/* Call it before the counters start. */
void first_counts_init(struct first_counts *counts, const struct counter_set *counters);
void first_counts_take(struct first_counts *counts, const struct record *read);
/*
 * A thread that ends writes a READ into a ring for every CPU, so each must bring as many. One that
 * does not has been full, or has stalled; see twins.h.
 */
bool first_counts_are_whole(struct first_counts *counts, const struct counter_set *counters);
/* Appends the READ records, once the counters are off. */
void first_counts_write(struct first_counts *counts, const struct counter_set *counters,
			struct machine *machine, struct output *out);
void first_counts_release(struct first_counts *counts);
