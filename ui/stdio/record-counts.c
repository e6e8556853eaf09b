#include "ui/stdio/record-counts.h"

#include "util/base/escape.h"

/* `total` is 0 for a line without a share. */
static void print_count(struct output *out, const char *name, u64 count, u64 total)
{
	output_printf(out, "%16s events: %10llu", name, count);
	if (total)
		output_printf(out, "  (%4.1f%%)", 100.0 * count / total);
	output_char(out, '\n');
}

static void print_event(struct output *out, const struct event *event, struct event_counts counts)
{
	escape_terminal(out, event->name);
	output_string(out, " stats:\n");
	print_count(out, "SAMPLE", counts.samples, 0);
	if (counts.lost_samples)
		print_count(out, "LOST_SAMPLES", counts.lost_samples, 0);
}

void record_counts_print(struct output *out, const struct record_counts *counts,
			 const struct event_list *events, bool skip_empty)
{
	output_string(out, "\nAggregated stats:\n");
	print_count(out, "TOTAL", counts->total, 0);
	for (u32 type = 0; type < RECORD_TYPE_LIMIT; type++)
		if (record_type_name(type) && (counts->by_type[type] || !skip_empty))
			print_count(out, record_type_name(type), counts->by_type[type],
				    counts->by_type[type] ? counts->total : 0);
	if (counts->unknown)
		print_count(out, "UNKNOWN", counts->unknown, counts->total);
	for (size_t i = 0; i < events->count; i++) {
		struct event_counts own = { 0 };

		if (i < counts->by_event.count)
			own = counts->by_event.items[i];
		if (own.samples || own.lost_samples || !skip_empty)
			print_event(out, events->items[i], own);
	}
}
