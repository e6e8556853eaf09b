/*
 * Puts records in time order. They arrive as runs that are already sorted, one from each ring, so
 * this merges runs and never sorts. Ties keep their order of arrival, and time 0 comes out at once.
 * A zeroed order is empty.
 */
#pragma once

#include "util/data/block.h"

struct run {
	/* Of its next record. */
	u64 time;
	u64 arrival;
	struct block *block;
	u32 next;
	u32 end;
};

struct order {
	/* A heap, earliest first. */
	VECTOR(struct run) runs;
	/* The run that records are being added to, not yet in the heap. */
	struct run open;
	u64 run_count;
	/* Records up to this time may leave. */
	u64 horizon;
	u64 latest;
	u64 latest_at_round;
	/* Keeps the record last taken alive. */
	struct block *spent;
};

void order_add(struct order *order, struct block *block, struct block_entry entry);
/* Every ring has been read once more, so all that is older than the previous round is here. */
void order_end_round(struct order *order);
/* Lets all that has been added leave. */
void order_flush(struct order *order);
/* The next record that may leave, valid until the next call; or NULL. */
const struct block_entry *order_take(struct order *order);
/* An entry that is taken after at least `distance` others, or NULL. */
const struct block_entry *order_peek(const struct order *order, u32 distance);
void order_release(struct order *order);
