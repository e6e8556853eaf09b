/*
 * Call chains seen before, as the bytes that were recorded, with the stacks that they resolved to.
 * It is why a sample costs one hash and not one look-up for each frame. A zeroed cache is empty.
 */
#pragma once

#include "util/base/cursor.h"
#include "util/machine/stacks.h"

struct chain_cache {
	struct hash_index index;
	/* Each entry is a header and then its words; its id is its offset here. */
	u64_vector store;
};

struct chain_key {
	/* All else that the stack depends on. */
	u64 circumstances;
	struct words words;
};

/* The chain's stack, or ID_NONE. */
stack_id chain_cache_find(const struct chain_cache *cache, const struct chain_key *key);
void chain_cache_add(struct chain_cache *cache, const struct chain_key *key, stack_id stack);
/* Also the way to empty it. */
void chain_cache_release(struct chain_cache *cache);
