/* The stretches of a recording that --time selects. No ranges means all of it. */
#pragma once

#include "util/base/error.h"
#include "util/base/vector.h"

struct time_range {
	u64 first;
	u64 last;
};

struct time_ranges {
	VECTOR(struct time_range) ranges;
};

/*
 * Takes "START,STOP" in seconds, either of which may be left out, several parted by spaces; or
 * shares of `whole`, parted by commas: "10%/2" is the second tenth, and so is "10%-20%".
 */
struct error *time_ranges_parse(struct time_ranges *times, const char *text,
				struct time_range whole) MUST_CHECK;
void time_ranges_release(struct time_ranges *times);

static inline bool time_ranges_contain(const struct time_ranges *times, u64 time)
{
	vector_for_each (range, &times->ranges)
		if (range->first <= time && time <= range->last)
			return true;
	return !times->ranges.count;
}
