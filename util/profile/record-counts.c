#include "util/profile/record-counts.h"

void record_counts_take(struct record_counts *counts, const struct record *record)
{
	counts->total++;
	if (record_type_name(record->type))
		counts->by_type[record->type]++;
	else
		counts->unknown++;
	if (record->type == PERF_RECORD_LOST_SAMPLES && record->event)
		vector_slot(&counts->by_event, record->event->index)->lost_samples +=
			record->lost.count;
}

void record_counts_take_sample(struct record_counts *counts, const struct sample *sample)
{
	vector_slot(&counts->by_event, sample->event->index)->samples++;
}

static struct error *take_record(void *state, const struct record *record)
{
	record_counts_take(state, record);
	return NULL;
}

static struct error *take_sample(void *state, const struct resolved_sample *resolved)
{
	record_counts_take_sample(state, resolved->sample);
	return NULL;
}

struct consumer record_counts_consumer(struct record_counts *counts)
{
	return (struct consumer){ take_sample, take_record, .state = counts };
}

void record_counts_release(struct record_counts *counts)
{
	vector_release(&counts->by_event);
}
