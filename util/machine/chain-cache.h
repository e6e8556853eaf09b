/*
 * Whole runs of frames seen before, with their stacks. It is why a sample costs one hash and not
 * one look-up for each link of its stack. A zeroed cache is empty.
 */
#pragma once

#include "util/machine/stacks.h"

struct chain_cache {
	struct hash_index index;
	/* Each entry is a header and then its frames; its id is its offset here. */
	u32_vector store;
};

/* The stack of `frames`, which are innermost first. One cache serves one table. */
stack_id chain_cache_intern(struct chain_cache *cache, struct stack_table *stacks,
			    const frame_id *frames, u32 count);
/* Also the way to empty it. */
void chain_cache_release(struct chain_cache *cache);
