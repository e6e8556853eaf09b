#include "util/analysis/count-gaps.h"

#include "util/base/file.h"

/* Counters miss the start of an exec and the end of an exit, which both take CPU time. */
#define UNSEEN_TIME_ALLOWED (50 * NSEC_PER_MSEC)

static bool watchdog_is_on(void)
{
	s64 setting = 0;

	return file_read_number(&setting, "/proc/sys/kernel/nmi_watchdog") && setting;
}

unsigned int count_gaps(const struct count_table *table)
{
	unsigned int gaps = 0;

	vector_for_each (row, &table->rows) {
		bool starved =
			row->state == COUNT_MISSING && row->time_enabled.mean && !row->is_confined;

		if (row->state == COUNT_FORBIDDEN)
			gaps |= GAP_FORBIDDEN;
		if (starved)
			gaps |= GAP_WATCHDOG | (row->event->leader->group_size > 1 ? GAP_GROUP : 0);
	}
	return gaps & GAP_WATCHDOG && !watchdog_is_on() ? gaps & ~GAP_WATCHDOG : gaps;
}

bool workload_escaped(const struct period *period, u64 longest_time_enabled)
{
	return !longest_time_enabled || period->user_time + period->system_time >
						2 * longest_time_enabled + UNSEEN_TIME_ALLOWED;
}
