/* The final count of each event in each thread, from the READ records of `record -s`. */
#pragma once

#include "util/base/intern.h"
#include "util/data/record.h"

struct thread_count_row {
	s32 pid;
	s32 tid;
	/* By event. */
	u64_vector counts;
};

/* A zeroed one is empty. */
struct thread_counts {
	struct intern_table threads;
	VECTOR(struct thread_count_row) rows;
};

/* Passes over records of other types. */
void thread_counts_take(struct thread_counts *counts, const struct record *record);
void thread_counts_release(struct thread_counts *counts);
