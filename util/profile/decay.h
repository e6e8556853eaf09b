/*
 * How a live profile forgets. Samples are not made lighter but thinned out, evenly over all cells,
 * so every sum falls by the same share while whole cells vanish, and with them their stacks.
 */
#pragma once

#include "util/profile/profile.h"

/* Of this many samples, one is forgotten at each step. */
#define DECAY_DIVISOR 8

/*
 * Makes `shown` what is left of itself after one step, and moves all of `fresh` into it. Their
 * session forgets every frame and stack that it then does not hold: all such ids become void.
 */
void profile_decay_and_absorb(struct profile *shown, struct profile *fresh, u64 *owed);
/* Forgets its samples, and keeps its settings. */
void profile_clear(struct profile *profile);
