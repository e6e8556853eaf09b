/*
 * Fetches into the CPU's cache what the next few samples will need. On a large machine, finding a
 * sample's mapping is a chain of five misses; here each link is fetched one sample before it is
 * followed. It changes no result. A zeroed one is ready.
 */
#pragma once

#include "util/machine/threads.h"

/* How many samples ahead a guess must be made. */
#define LOOKAHEAD_DISTANCE 8
/* Fewer threads than this stay in the cache by themselves. */
#define LOOKAHEAD_LEAST_THREADS 512

struct lookahead {
	struct sample_guess guesses[LOOKAHEAD_DISTANCE];
	u32 count;
};

static inline bool lookahead_pays(const struct thread_table *table)
{
	return table->threads.entries.count >= LOOKAHEAD_LEAST_THREADS;
}

/* Takes one guess, and swaps it for an earlier one, whose thread it returns; or NULL. */
const struct thread *lookahead_step(struct lookahead *ahead, const struct thread_table *table,
				    struct sample_guess *guess);
