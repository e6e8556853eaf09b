/* Clocks, read in nanoseconds. */
#pragma once

#include <time.h>

#include "util/base/types.h"

#define NEVER U64_MAX

static inline u64 clock_read(clockid_t clock)
{
	struct timespec time = { 0 };

	clock_gettime(clock, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* What every deadline is measured on. */
static inline u64 clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}
