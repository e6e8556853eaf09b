#include "util/capture/twins.h"

#include <errno.h>

#include "util/capture/refusal.h"
#include "util/event/bpf.h"
#include "util/event/syscall.h"

/* Each takes some locked memory. */
#define MOST_TWINS_OF_A_CPU 8
/* What a record that is no sample has of the sample type. */
#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* A twin in hardware would take a counter from the events, and one in a group its meaning. */
bool event_can_have_twins(const struct event *event)
{
	return event->attr.inherit_stat && event->leader->group_size == 1 &&
	       !event_is_bpf_output(event) &&
	       (event->attr.type == PERF_TYPE_SOFTWARE || event->attr.type == PERF_TYPE_TRACEPOINT);
}

bool twins_suit(const struct event_list *events, const struct scope *scope)
{
	size_t counted = 0;

	vector_for_each (event, events)
		counted += (*event)->attr.inherit_stat;
	return !target_is_cpus(scope->target) && !scope->target->no_inherit &&
	       counted * scope->threads.count <= MOST_TWINS_OF_A_CPU;
}

static struct event_attr counting_attr(const struct event_attr *sampled)
{
	return (struct event_attr){
		.type = sampled->type,
		.size = sampled->size,
		.config = sampled->config,
		.sample_type = sampled->sample_type & TRAILER_FIELDS,
		.read_format = sampled->read_format,
		.disabled = 1,
		.enable_on_exec = sampled->enable_on_exec,
		.inherit = sampled->inherit,
		.inherit_stat = 1,
		.exclude_user = sampled->exclude_user,
		.exclude_kernel = sampled->exclude_kernel,
		.exclude_hv = sampled->exclude_hv,
		.exclude_idle = sampled->exclude_idle,
		.sample_id_all = sampled->sample_id_all,
		.use_clockid = sampled->use_clockid,
		.clockid = sampled->clockid,
	};
}

static struct error *open_twin(struct open_event *open, const struct counter *counter)
{
	struct event_attr attr = counting_attr(&open->event->attr);
	int fd = perf_event_open(&attr, counter->tid, counter->cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno == ESRCH ? NULL : explain_refusal(open->event, counter->tid, errno);
	vector_push(&open->twins, (struct counter){ fd, counter->cpu, counter->tid });
	counter_note_id(vector_last(&open->twins), open->event);
	return counter_apply_filter(vector_last(&open->twins), open->event);
}

struct error *twins_open(struct counter_set *set)
{
	vector_for_each (open, &set->events)
		vector_for_each (counter, &open->counters)
			if (set->options.twins && event_can_have_twins(open->event))
				TRY(open_twin(open, counter));
	return NULL;
}

u64 twins_count_lost(const struct counter_set *set)
{
	u64 lost = 0;

	vector_for_each (open, &set->events)
		vector_for_each (twin, &open->twins)
			lost += counter_read(twin, open->event).lost;
	return lost;
}
