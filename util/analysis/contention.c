#include "util/analysis/contention.h"

/* Its tenant must touch a line again within this many periods, and a half. */
#define RETURN_PERIODS 4
/* One could be a misread instruction, unless a watchpoint caught the visitor. */
#define LEAST_BOUNCES 2

static bool is_watched(const struct sample *sample)
{
	return sample->event->attr.type == PERF_TYPE_BREAKPOINT;
}

static struct thread_run *run_of(struct contention *contention, s32 tid)
{
	return vector_slot(&contention->runs, intern(&contention->threads, &tid, sizeof(tid)));
}

/* A thread's timer stands still while it is off its CPU, so any break makes a sample late. */
static void extend_run(struct contention *contention, const struct sample_id *id)
{
	struct thread_run *run = run_of(contention, id->tid);

	if (run->cpu != id->cpu ||
	    id->time - run->last > contention->period + contention->period / 4)
		*run = (struct thread_run){ .cpu = id->cpu, .first = id->time };
	run->last = id->time;
}

static void count_sample(void *state, const struct sample *sample)
{
	struct contention *contention = state;
	u8 operation = data_source_decode(sample->data_source).operation;
	const struct sample_id *id = &sample->id, *last = &contention->last_tick;

	if (!event_infers_accesses(sample->event))
		return;
	if (is_watched(sample)) {
		contention->watched_stores++;
		return;
	}
	contention->period = sample->period;
	contention->time += sample->period;
	contention->in_parallel += contention->ticks++ && id->cpu != last->cpu &&
				   id->tid != last->tid && id->time - last->time < sample->period;
	contention->on_accesses += !!sample->address;
	contention->on_thread_local +=
		!sample->address && operation & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE);
	contention->given_up += operation == PERF_MEM_OP_NA;
	contention->last_tick = *id;
	extend_run(contention, id);
}

/* Only the timer makes a tenant, since a watched store does not show that its thread kept running.
 */
static void see_access(void *state, const struct resolved_sample *resolved,
		       struct access_key *access)
{
	struct contention *contention = state;
	const struct sample *sample = resolved->sample;
	struct tenancy *tenancy = vector_slot(&contention->tenancies, access->line);
	bool is_recent = tenancy->since &&
			 sample->id.time - tenancy->since <=
				 RETURN_PERIODS * contention->period + contention->period / 2;
	bool is_visitor = access->tid != tenancy->tid && access->cpu != tenancy->cpu;

	if (is_watched(sample))
		access->classes = BIT(MEMORY_RECORDS) | BIT(STORES_WATCHED);
	else if (access->writes)
		access->classes = (access->classes | BIT(STORES)) & ~BIT(LOADS_ORDINARY);
	tenancy->was_written |= access->writes;
	tenancy->was_visited |= is_visitor;
	tenancy->saw_watched_visitor |= is_visitor && is_watched(sample);
	if (is_watched(sample) || (is_recent && access->tid != tenancy->tid))
		return;

	bool bounced = is_recent && tenancy->was_visited && tenancy->was_written &&
		       run_of(contention, access->tid)->first <= tenancy->since;

	*tenancy = (struct tenancy){ .tid = access->tid,
				     .cpu = access->cpu,
				     .since = sample->id.time,
				     .was_written = access->writes,
				     .bounces = tenancy->bounces + bounced,
				     .is_proven = tenancy->is_proven ||
						  (bounced && tenancy->saw_watched_visitor) };
}

const struct tenancy *contention_of_line(const struct contention *contention,
					 const struct cache_line *line)
{
	return &contention->tenancies.items[line->accesses->key.line];
}

static void judge_by_time(void *state, const struct sharing *sharing, struct cache_line *line)
{
	const struct tenancy *tenancy = contention_of_line(state, line);

	if (tenancy->bounces < LEAST_BOUNCES && !tenancy->is_proven)
		return;
	line_for_each_access (access, line)
		access->cost = access->key.classes & BIT(STORES_WATCHED) ? 0 : access->period;
}

struct sharing_method sharing_method_timing(struct contention *contention)
{
	return (struct sharing_method){ .count = count_sample,
					.see = see_access,
					.judge = judge_by_time,
					.state = contention };
}

void contention_release(struct contention *contention)
{
	vector_release(&contention->tenancies);
	intern_table_release(&contention->threads);
	vector_release(&contention->runs);
}
