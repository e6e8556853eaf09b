/* Random numbers that a seed repeats on every machine (SplitMix64). */
#pragma once

#include "util/base/types.h"

static inline u64 random_next(u64 *seed)
{
	u64 mixed = *seed += 0x9e3779b97f4a7c15ULL;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9ULL;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebULL;
	return mixed ^ mixed >> 31;
}

static inline u64 random_below(u64 *seed, u64 limit)
{
	return limit ? random_next(seed) % limit : 0;
}
