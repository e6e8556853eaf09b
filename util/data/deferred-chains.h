/*
 * A new kernel may end a sample's call chain with a cookie, and send the user half when the task
 * next leaves the kernel. Such samples wait here for it. A zeroed set is empty.
 */
#pragma once

#include "util/data/decode.h"

struct deferred_chains {
	VECTOR(struct held_sample *) waiting;
	/* In the order that they are to be given out, from `next_ready` on. */
	VECTOR(struct held_sample *) ready;
	size_t next_ready;
};

/* Looks at each record in turn. Returns whether it is a sample that now waits. */
bool deferred_chains_hold(struct deferred_chains *chains, const struct record *record);
/* Makes every waiting sample ready with the half that it has. */
void deferred_chains_give_up(struct deferred_chains *chains);
/* The next sample that is ready, valid until the next call; or NULL. */
const struct record *deferred_chains_take(struct deferred_chains *chains,
					  const struct decoder *decoder);
void deferred_chains_release(struct deferred_chains *chains);
