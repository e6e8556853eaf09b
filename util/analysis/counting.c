#include "util/analysis/counting.h"

#include <errno.h>
#include <unistd.h>

#include "util/analysis/count-gaps.h"
#include "util/base/file.h"
#include "util/base/message.h"

/* What lasts from the first run to the last. */
struct counting {
	const struct counting_options *options;
	const struct target *target;
	const struct count_consumer *consumer;
	struct supervisor supervisor;
	struct count_table table;
	bool warned_of_escape;
};

struct run {
	struct scope scope;
	struct counter_set counters;
	int witness;
	/* As they stood when the period began: each counter in turn, and the time measured. */
	VECTOR(struct reading) readings;
	u64 time_measured;
};

static void run_release(struct run *run)
{
	counter_set_release(&run->counters);
	scope_release(&run->scope);
	close_at(&run->witness);
	vector_release(&run->readings);
}

/* A CPU that lacks a generic event needs no word beyond <not supported>. */
static void explain_refusals(const struct counter_set *counters)
{
	vector_for_each (open, &counters->events) {
		u32 type = open->event->attr.type;
		bool is_generic = type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;

		if (!open->refusal)
			continue;
		if (open->refusal->code == ENOENT || (is_generic && event_is_leader(open->event)))
			message_debug("%s", open->refusal->message);
		else
			message_note("%s", open->refusal->message);
	}
}

static struct error *open_counters(struct counting *counting, struct run *run)
{
	struct counter_options options = {
		.any_cpu = true,
		.start_disabled = counting->options->supervisor.schedule.starts_disabled,
	};

	TRY(scope_init(&run->scope, counting->target, counting->supervisor.workload.pid));
	TRY(counter_set_open(&run->counters, counting->target->events, &run->scope, options));
	run->witness = witness_open(&run->counters);
	if (!counting->table.target) {
		count_table_init(&counting->table, &run->counters, counting->options->counts);
		explain_refusals(&run->counters);
	}
	return NULL;
}

static struct reading advance(struct reading *previous, struct reading now)
{
	/* A pinned event that lost its place reads as nothing. */
	if (now.time_enabled < previous->time_enabled)
		return (struct reading){ 0 };

	struct reading gain = { .value = now.value - previous->value,
				.time_enabled = now.time_enabled - previous->time_enabled,
				.time_running = now.time_running - previous->time_running };

	*previous = now;
	return gain;
}

static void read_counters(struct counting *counting, struct run *run)
{
	size_t next = 0;

	vector_for_each (open, &run->counters.events) {
		vector_for_each (counter, &open->counters) {
			struct reading gain = advance(vector_slot(&run->readings, next++),
						      counter_read(counter, open->event));

			message_debug("%s: cpu %d, thread %d: %llu %llu %llu", open->event->name,
				      counter->cpu, counter->tid, gain.value, gain.time_enabled,
				      gain.time_running);
			count_table_add(&counting->table, open->event, counter, gain);
		}
	}
}

static u64 nanoseconds_of(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

static struct period period_of_run(const struct counting *counting, u64 elapsed)
{
	const struct workload *workload = &counting->supervisor.workload;

	return (struct period){
		.elapsed = elapsed,
		.has_usage = workload->has_ended && !target_names_tasks(counting->target),
		.user_time = nanoseconds_of(workload->usage.ru_utime),
		.system_time = nanoseconds_of(workload->usage.ru_stime),
	};
}

/* Returns whether the workload was counted at all. */
static bool check_for_escape(struct counting *counting, const struct run *run)
{
	const struct supervisor *supervisor = &counting->supervisor;
	struct period period = period_of_run(counting, 0);
	enum escape escape =
		supervisor->was_stopped ? ESCAPED_NOT : witness_ask(run->witness, &period);

	if (escape && !counting->warned_of_escape) {
		counting->warned_of_escape = true;
		message_warning(
			"%s'%s' was not counted: the kernel drops the counters of a program "
			"that is setuid, setgid or has file capabilities; run perf as the "
			"user that it becomes, or with -a",
			escape == ESCAPED_MOSTLY ? "much of " : "", supervisor->workload.words[0]);
	}
	return escape != ESCAPED_WHOLLY;
}

static struct error *end_interval(struct counting *counting, struct run *run)
{
	const struct count_consumer *consumer = counting->consumer;
	u64 time = clock_now() - counting->supervisor.start_time;
	u64 measured = supervisor_time_measured(&counting->supervisor);

	count_table_clear(&counting->table);
	read_counters(counting, run);
	count_table_end_period(&counting->table,
			       (struct period){ .elapsed = measured - run->time_measured });
	run->time_measured = measured;
	return consumer->take_interval(consumer->context, &counting->table, time);
}

static struct error *count_intervals(struct counting *counting, struct run *run)
{
	struct supervisor *supervisor = &counting->supervisor;
	u64 interval = counting->options->interval;

	for (bool goes_on = true; goes_on;) {
		/* Deadlines stay on the grid, however long reading and printing take. */
		u64 passed = (clock_now() - supervisor->start_time) / interval;

		goes_on = supervisor_wait(supervisor,
					  supervisor->start_time + (passed + 1) * interval, -1);
		TRY(end_interval(counting, run));
	}
	supervisor_finish(supervisor);
	check_for_escape(counting, run);
	return NULL;
}

static void count_whole_run(struct counting *counting, struct run *run)
{
	struct supervisor *supervisor = &counting->supervisor;

	supervisor_wait(supervisor, NEVER, -1);

	u64 elapsed = supervisor_time_measured(supervisor);

	counter_set_switch(&run->counters, false);
	supervisor_finish(supervisor);
	/* A run that was cut short would spoil the mean of the whole ones. */
	if (supervisor->was_stopped && counting->table.elapsed.count)
		return;
	if (check_for_escape(counting, run))
		read_counters(counting, run);
	count_table_end_period(&counting->table, period_of_run(counting, elapsed));
}

static struct error *run_once(struct counting *counting)
{
	AUTO(run_release) struct run run = { .witness = -1 };

	if (counting->options->sync)
		sync();
	TRY(open_counters(counting, &run));
	TRY(supervisor_start(&counting->supervisor, &run.counters));
	if (counting->options->interval)
		return count_intervals(counting, &run);
	count_whole_run(counting, &run);
	return NULL;
}

static struct error *hand_over_totals(struct counting *counting)
{
	const struct count_consumer *consumer = counting->consumer;

	if (!counting->options->interval)
		TRY(consumer->take_totals(consumer->context, &counting->table));
	count_table_clear(&counting->table);
	return NULL;
}

static struct error *run_repeatedly(struct counting *counting, struct counting_outcome *outcome)
{
	struct supervisor *supervisor = &counting->supervisor;
	u32 repeat = counting->options->repeat;

	TRY(supervisor_init(supervisor, &counting->options->supervisor));
	for (u64 number = 1;; number++) {
		if (repeat != 1)
			message_debug("run %llu", number);
		TRY(run_once(counting));
		outcome->exit_status = supervisor_exit_status(supervisor) ?: outcome->exit_status;
		if (number == repeat || supervisor->was_stopped)
			return hand_over_totals(counting);
		if (repeat == REPEAT_FOR_EVER)
			TRY(hand_over_totals(counting));
		TRY(supervisor_renew(supervisor));
	}
}

struct error *counting_run(const struct counting_options *options, const struct target *target,
			   const struct count_consumer *consumer, struct counting_outcome *outcome)
{
	struct counting counting = { .options = options, .target = target, .consumer = consumer };
	struct error *error = run_repeatedly(&counting, outcome);

	supervisor_release(&counting.supervisor);
	outcome->interruption = counting.supervisor.interruption;
	count_table_release(&counting.table);
	return error;
}
