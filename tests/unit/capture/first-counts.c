#include "util/capture/first-counts.h"

#include "tests/support/unit.h"

static void take_read(struct first_counts *counts, u64 id)
{
	const u64 value_and_id[] = { 100, id };
	struct cursor in = cursor_over(value_and_id, sizeof(value_and_id), 0, false);
	struct record record = { .type = PERF_RECORD_READ };

	counter_values_decode(&in, PERF_FORMAT_ID, &record.read.values);
	first_counts_take(counts, &record);
}

static void counts_are_whole_once_each_heir_is_heard_from_every_cpu(void **state)
{
	struct counter counters[] = { { .cpu = 0, .tid = 7, .id = 70 },
				      { .cpu = 0, .tid = 9, .id = 90 },
				      { .cpu = 1, .tid = 7, .id = 71 },
				      { .cpu = 1, .tid = 9, .id = 91 } };
	struct open_event open = { .counters = { .items = counters,
						 .count = ARRAY_SIZE(counters) } };
	struct counter_set set = { .events = { .items = &open, .count = 1 } };
	AUTO(first_counts_release) struct first_counts counts = { 0 };

	assert_true(first_counts_are_whole(&counts, &set));
	take_read(&counts, 70);
	assert_false(first_counts_are_whole(&counts, &set));
	take_read(&counts, 71);
	assert_true(first_counts_are_whole(&counts, &set));
	take_read(&counts, 70);
	take_read(&counts, 91);
	assert_false(first_counts_are_whole(&counts, &set));
}

RUN_TESTS(TEST(counts_are_whole_once_each_heir_is_heard_from_every_cpu))
