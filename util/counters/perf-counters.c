#include "util/counters/perf-counters.h"

#include <math.h>
#include <unistd.h>

#include "util/base/message.h"
#include "util/capture/counters.h"
#include "util/capture/negotiate.h"
#include "util/event/parse.h"

struct perf_counters {
	struct event_list events;
	struct target target;
	struct scope scope;
	struct counter_set set;
	/* By event: its reading at the last reset. The kernel's own reset leaves the times be. */
	VECTOR(struct reading) origins;
};

/* The shared library has a verbosity of its own, which nothing else sees. */
__attribute__((constructor)) static void keep_silent(void)
{
	verbosity = VERBOSITY_SILENT;
}

static struct error *open_counters(struct perf_counters *counters, const char *events,
				   unsigned int flags)
{
	struct counter_options options = { .any_cpu = true, .start_disabled = true };

	if (flags & ~PERF_COUNTERS_INHERIT)
		return error_new("unknown flags %#x", flags);
	TRY(event_list_parse(&counters->events, events ? events : ""));
	vector_for_each (event, &counters->events) {
		if ((*event)->tool)
			return error_new("'%s' is no counter; use clock_gettime() or getrusage()",
					 (*event)->name);
		(*event)->attr.read_format =
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		(void)vector_add(&counters->origins);
	}
	counters->target.no_inherit = !(flags & PERF_COUNTERS_INHERIT);
	id_set_add(&counters->target.tids, gettid());
	TRY(scope_init(&counters->scope, &counters->target, 0));
	return counter_set_open(&counters->set, &counters->events, &counters->scope, options);
}

struct perf_counters *perf_counters_open(const char *events, unsigned int flags, char *message,
					 size_t message_size)
{
	struct perf_counters *counters = NEW(struct perf_counters);
	OWNED(error) error = open_counters(counters, events, flags);

	if (!error)
		return counters;
	if (message)
		snprintf(message, message_size, "%s", error->message);
	perf_counters_close(counters);
	return NULL;
}

void perf_counters_close(struct perf_counters *counters)
{
	if (!counters)
		return;
	counter_set_release(&counters->set);
	scope_release(&counters->scope);
	target_release(&counters->target);
	event_list_release(&counters->events);
	vector_release(&counters->origins);
	free(counters);
}

void perf_counters_start(struct perf_counters *counters)
{
	counter_set_switch(&counters->set, true);
}

void perf_counters_stop(struct perf_counters *counters)
{
	counter_set_switch(&counters->set, false);
}

/* An event that follows one thread has one counter, or none if it was refused. */
static struct reading read_event(const struct open_event *open)
{
	return open->counters.count ? counter_read(open->counters.items, open->event)
				    : (struct reading){ 0 };
}

void perf_counters_reset(struct perf_counters *counters)
{
	vector_for_each (open, &counters->set.events)
		counters->origins.items[open->event->index] = read_event(open);
}

size_t perf_counters_size(const struct perf_counters *counters)
{
	return counters->events.count;
}

struct perf_count perf_counters_read(const struct perf_counters *counters, size_t index)
{
	struct perf_count count = {
		.name = "", .status = PERF_COUNT_NOT_SUPPORTED, .value = NAN, .unit = ""
	};

	if (index >= counters->events.count)
		return count;

	const struct open_event *open = &counters->set.events.items[index];
	const struct event *event = open->event;
	struct reading now = read_event(open), origin = counters->origins.items[index];
	u64 enabled = now.time_enabled - origin.time_enabled;
	u64 running = now.time_running - origin.time_running;

	count.name = event->name;
	count.unit = event->unit ? event->unit : "";
	if (open->refusal)
		return count;
	count.raw = now.value - origin.value;
	count.running_share = enabled ? (double)running / enabled : 1;
	count.status = (enabled && !running) || event_sees_nothing(event) ? PERF_COUNT_NOT_COUNTED
									  : PERF_COUNT_VALID;
	/* One kind of core's counter stands still while the thread is on another, and misses
	 * nothing. */
	if (count.status == PERF_COUNT_VALID)
		count.value =
			count.raw * event->scale / (event->cpus.count ? 1 : count.running_share);
	return count;
}
