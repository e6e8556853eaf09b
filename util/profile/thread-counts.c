#include "util/profile/thread-counts.h"

void thread_counts_take(struct thread_counts *counts, const struct record *record)
{
	if (record->type != PERF_RECORD_READ || !record->event)
		return;

	const struct read_record *read = &record->read;
	s32 key[] = { read->pid, read->tid };
	struct thread_count_row *row =
		vector_slot(&counts->rows, intern(&counts->threads, key, sizeof(key)));

	row->pid = read->pid;
	row->tid = read->tid;
	*vector_slot(&row->counts, record->event->index) += read_record_value(record).value;
}

void thread_counts_release(struct thread_counts *counts)
{
	vector_for_each (row, &counts->rows)
		vector_release(&row->counts);
	vector_release(&counts->rows);
	intern_table_release(&counts->threads);
}
