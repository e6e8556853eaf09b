/*
 * Counts a program's own code, with events named as `perf stat -e` names them.
 *
 * Link with `pkg-config --cflags --libs perf-counters`. The library never prints and never exits;
 * only exhausted memory aborts it. A set of counters is for one thread at a time to use.
 */
#ifndef PERF_COUNTERS_H
#define PERF_COUNTERS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct perf_counters;

/* Also count the threads and processes that the calling thread starts from now on. */
#define PERF_COUNTERS_INHERIT 1U

enum perf_count_status {
	PERF_COUNT_VALID,
	/* It never got a counter, was pinned and lost it, or sees nothing without privilege. */
	PERF_COUNT_NOT_COUNTED,
	/* This machine has no such event. */
	PERF_COUNT_NOT_SUPPORTED
};

/* Its strings live as long as the counters. */
struct perf_count {
	/* As it was opened: ":u" is added where the kernel is closed to this user. */
	const char *name;
	enum perf_count_status status;
	/* In `unit`, and scaled up for the time that it waited for a counter. NaN unless valid. */
	double value;
	/* Such as "msec"; "" for a plain count. */
	const char *unit;
	/* What the kernel counted, and for what share of the time: 1 unless events took turns. */
	uint64_t raw;
	double running_share;
};

/*
 * Opens a list such as "{cycles,instructions},page-faults" on the calling thread, stopped. On
 * failure it returns NULL, and puts the cause and the way out in `message`, which may be NULL.
 */
struct perf_counters *perf_counters_open(const char *events, unsigned int flags, char *message,
					 size_t message_size);
/* Accepts NULL. */
void perf_counters_close(struct perf_counters *counters);

/* Counts add up over every stretch between a start and a stop, until they are reset. */
void perf_counters_start(struct perf_counters *counters);
void perf_counters_stop(struct perf_counters *counters);
void perf_counters_reset(struct perf_counters *counters);

/* One name may stand for several events, as a glob does, or `cycles` on a hybrid CPU. */
size_t perf_counters_size(const struct perf_counters *counters);
/* It may be called while counting. An index past the last event is not supported. */
struct perf_count perf_counters_read(const struct perf_counters *counters, size_t index);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
