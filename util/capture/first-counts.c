#include "util/capture/first-counts.h"

#include <unistd.h>

#include "util/data/encode.h"
#include "util/event/syscall.h"

/*
 * To switch faster, the kernel lets a thread and its heir trade counters, and the wrong one would
 * then end without a READ. It does so only if their counters are alike, which an idle one prevents.
 */
static void anchor(struct first_counts *counts, const struct event *event, s32 tid)
{
	struct event_attr attr = event->attr;

	attr.inherit = attr.inherit_stat = attr.enable_on_exec = 0;
	attr.disabled = 1;

	int fd = perf_event_open(&attr, tid, ANY_CPU, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0)
		vector_push(&counts->anchors, fd);
}

void first_counts_init(struct first_counts *counts, const struct counter_set *counters)
{
	vector_for_each (open, &counters->events)
		vector_for_each (tid, &counters->scope->threads)
			if (open->event->attr.inherit_stat && *tid != ANY_THREAD)
				anchor(counts, open->event, *tid);
}

static struct heirs *heirs_of(struct first_counts *counts, u64 id)
{
	return vector_slot(&counts->heirs, intern(&counts->ids, &id, sizeof(id)));
}

void first_counts_take(struct first_counts *counts, const struct record *read)
{
	struct counter_value value = read_record_value(read);
	struct heirs *heirs = heirs_of(counts, value.id);

	heirs->count++;
	heirs->sum += value.value;
}

static const counter_vector *senders_of_reads(const struct open_event *open)
{
	return open->twins.count ? &open->twins : &open->counters;
}

bool first_counts_are_whole(struct first_counts *counts, const struct counter_set *counters)
{
	vector_for_each (open, &counters->events) {
		AUTO(map_release) struct map first_of_thread = { 0 };

		vector_for_each (counter, senders_of_reads(open)) {
			const struct counter *first = map_get(&first_of_thread, (u32)counter->tid);
			u64 count = heirs_of(counts, counter->id)->count;

			if (!first)
				map_put(&first_of_thread, (u32)counter->tid, counter);
			else if (heirs_of(counts, first->id)->count != count)
				return false;
		}
	}
	return true;
}

static void write_count(struct first_counts *counts, const struct event *event,
			const struct counter *counter, struct machine *machine, struct output *out)
{
	s32 pid = machine_thread(machine, NOT_RECORDED, counter->tid)->pid;
	struct reading total = counter_read(counter, event);
	struct record_trailer trailer = {
		&event->attr,
		{ .pid = pid, .tid = counter->tid, .cpu = counter->cpu, .id = counter->id }
	};
	u64 own = total.value - MIN(total.value, heirs_of(counts, counter->id)->sum);

	encode_read(out, own, total.time_enabled, total.time_running, &trailer);
}

void first_counts_write(struct first_counts *counts, const struct counter_set *counters,
			struct machine *machine, struct output *out)
{
	vector_for_each (open, &counters->events)
		vector_for_each (counter, senders_of_reads(open))
			if (open->event->attr.inherit_stat && counter->tid != ANY_THREAD)
				write_count(counts, open->event, counter, machine, out);
}

void first_counts_release(struct first_counts *counts)
{
	vector_for_each (fd, &counts->anchors)
		close(*fd);
	vector_release(&counts->anchors);
	intern_table_release(&counts->ids);
	vector_release(&counts->heirs);
}
