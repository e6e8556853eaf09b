/*
 * The Gecko profile format, version 24, which the Firefox Profiler imports. Each
 * thread has its own tables of frames and stacks.
 */
#include "util/base/escape.h"
#include "util/base/message.h"
#include "util/export/intake.h"
#include "util/export/named-stacks.h"

#define DEFAULT_INTERVAL_MS 1.0

/* In the order of the profile's categories. */
enum category {
	CATEGORY_USER,
	CATEGORY_KERNEL,
	CATEGORY_JIT
};

struct timed_stack {
	u64 time;
	u64 period;
	u32 stack;
};

struct track {
	s32 pid;
	s32 tid;
	u32 comm;
	VECTOR(struct timed_stack) samples;
};

struct firefox {
	struct intake intake;
	struct named_stacks named;
	struct intern_table track_ids;
	VECTOR(struct track) tracks;
	u64 first_time;
};

/* The steps and named stacks that one thread has, numbered as it meets them. */
struct track_tables {
	struct intern_table steps;
	struct intern_table stacks;
	u32_vector pending;
};

static void drop_tracks(struct firefox *firefox)
{
	vector_for_each (track, &firefox->tracks)
		vector_release(&track->samples);
	vector_release(&firefox->tracks);
	intern_table_release(&firefox->track_ids);
}

static void firefox_release(struct firefox *firefox)
{
	drop_tracks(firefox);
	named_stacks_release(&firefox->named);
	intake_release(&firefox->intake);
}

static struct error *take_sample(void *state, const struct resolved_sample *resolved)
{
	struct firefox *firefox = state;
	const struct sample *sample = resolved->sample;

	if (firefox->intake.samples == 1)
		drop_tracks(firefox);

	s32 key[] = { sample->id.pid, sample->id.tid };
	struct track *track =
		vector_slot(&firefox->tracks, intern(&firefox->track_ids, key, sizeof(key)));
	stack_id stack = machine_stack(firefox->named.machine, resolved->thread, sample);

	if (firefox->intake.samples == 1 || sample->id.time < firefox->first_time)
		firefox->first_time = sample->id.time;
	track->pid = key[0];
	track->tid = key[1];
	track->comm = resolved->thread->comm;
	stack = intake_whole_stack(&firefox->intake, stack, resolved->frame);
	vector_push(&track->samples,
		    (struct timed_stack){ sample->id.time, sample->period,
					  named_stack_of(&firefox->named, stack) });
	return NULL;
}

/* A stack's callers have to come before it in the table. */
static u32 number_stack(const struct named_stacks *named, struct track_tables *tables, u32 stack)
{
	for (u32 id = stack; id && intern_find(&tables->stacks, &id, sizeof(id)) == ID_NONE;
	     id = named_stack_at(named, id).callers)
		vector_push(&tables->pending, id);
	while (tables->pending.count)
		intern_add(&tables->stacks, &tables->pending.items[--tables->pending.count],
			   sizeof(u32));
	return intern_find(&tables->stacks, &stack, sizeof(stack));
}

static bool counts_cpu_time(const struct event *event)
{
	return event_counts_time(event) && !event_is_off_cpu(event);
}

static void print_samples(struct output *out, const struct firefox *firefox,
			  const struct track *track, struct track_tables *tables)
{
	bool has_cpu_time = counts_cpu_time(intake_leader(&firefox->intake));

	output_printf(out,
		      "\"samples\":{\"schema\":{\"stack\":0,\"time\":1,\"responsiveness\":2%s},"
		      "\"data\":[",
		      has_cpu_time ? ",\"threadCPUDelta\":3" : "");
	vector_for_each (sample, &track->samples) {
		u64 time = sample->time - firefox->first_time;

		output_string(out, sample == track->samples.items ? "[" : ",[");
		output_unsigned(out, number_stack(&firefox->named, tables, sample->stack), 0);
		output_char(out, ',');
		output_unsigned(out, time / NSEC_PER_MSEC, 0);
		output_char(out, '.');
		output_zero_padded(out, time % NSEC_PER_MSEC, 6);
		output_string(out, ",0");
		if (has_cpu_time) {
			output_char(out, ',');
			output_unsigned(out, sample->period, 0);
		}
		output_char(out, ']');
	}
	output_string(out, "]},\n");
}

static void print_stacks(struct output *out, const struct named_stacks *named,
			 struct track_tables *tables)
{
	const u32 *ids = intern_keys(&tables->stacks);

	output_string(out, "\"stackTable\":{\"schema\":{\"prefix\":0,\"frame\":1},\"data\":[");
	for (u32 i = 0; i < intern_count(&tables->stacks); i++) {
		struct named_stack stack = named_stack_at(named, ids[i]);

		output_string(out, i ? ",[" : "[");
		if (stack.callers)
			output_unsigned(
				out, intern_find(&tables->stacks, &stack.callers, sizeof(u32)), 0);
		else
			output_string(out, "null");
		output_printf(out, ",%u]", intern(&tables->steps, &stack.step, sizeof(u32)));
	}
	output_string(out, "]},\n");
}

static enum category category_of(struct named_step step)
{
	if (step.is_kernel)
		return CATEGORY_KERNEL;
	return step.object && step.object->kind == OBJECT_JIT ? CATEGORY_JIT : CATEGORY_USER;
}

static void print_frames(struct output *out, const struct named_stacks *named,
			 const struct track_tables *tables)
{
	const u32 *ids = intern_keys(&tables->steps);

	output_string(
		out,
		"\"frameTable\":{\"schema\":{\"location\":0,\"relevantForJS\":1,\"innerWindowID\":"
		"2,"
		"\"implementation\":3,\"optimizations\":4,\"line\":5,\"column\":6,\"category\":7,"
		"\"subcategory\":8},\"data\":[");
	for (u32 i = 0; i < intern_count(&tables->steps); i++)
		output_printf(out, "%s[%u,false,0,null,null,null,null,%d,0]", i ? "," : "", i,
			      category_of(named_step_at(named, ids[i])));
	output_string(out, "]},\n\"stringTable\":[");
	for (u32 i = 0; i < intern_count(&tables->steps); i++) {
		struct named_step step = named_step_at(named, ids[i]);
		AUTO_FREE char *name = named_step_name(step);
		/* The profiler takes a name of this form apart. */
		AUTO_FREE char *location =
			xasprintf("%s (in %s)", name, step.object ? step.object->name : "unknown");

		output_string(out, i ? "," : "");
		escape_json(out, location);
	}
	output_char(out, ']');
}

static void print_track(struct output *out, const struct firefox *firefox,
			const struct track *track)
{
	struct machine *machine = firefox->named.machine;
	struct track_tables tables = { 0 };

	output_string(out, "{\"name\":");
	escape_json(out, machine_string(machine, track->comm));
	output_string(out, ",\"processName\":");
	escape_json(out,
		    machine_string(machine, machine_thread(machine, track->pid, track->pid)->comm));
	output_printf(out,
		      ",\"pid\":%d,\"tid\":%d,\"processType\":\"default\",\"registerTime\":0,"
		      "\"unregisterTime\":null,\n"
		      "\"markers\":{\"schema\":{\"name\":0,\"startTime\":1,\"endTime\":2,\"phase\":"
		      "3,\"category\":4,"
		      "\"data\":5},\"data\":[]},\n",
		      track->pid, track->tid);
	print_samples(out, firefox, track, &tables);
	print_stacks(out, &firefox->named, &tables);
	print_frames(out, &firefox->named, &tables);
	output_char(out, '}');
	intern_table_release(&tables.steps);
	intern_table_release(&tables.stacks);
	vector_release(&tables.pending);
}

static double interval_in_ms(const struct event *event)
{
	const struct event_attr *attr = &event->attr;

	if (attr->freq && attr->sample_freq)
		return 1000.0 / attr->sample_freq;
	if (counts_cpu_time(event) && attr->sample_period)
		return (double)attr->sample_period / NSEC_PER_MSEC;
	return DEFAULT_INTERVAL_MS;
}

static void print_meta(struct output *out, const struct intake *intake)
{
	const struct event *event = intake_leader(intake);

	output_string(out, "\"meta\":{\"version\":24,\"product\":");
	escape_json(out, event->name);
	output_printf(out,
		      ",\"interval\":%g,\"startTime\":%lld000,\"shutdownTime\":null,"
		      "\"processType\":0,\"stackwalk\":1,"
		      "\"debug\":0,\"gcpoison\":0,\"asyncstack\":0,\"presymbolicated\":true,"
		      "\"markerSchema\":[],\n"
		      "\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":"
		      "\"ns\"},\n"
		      "\"categories\":[{\"name\":\"User\",\"color\":\"yellow\",\"subcategories\":["
		      "\"Other\"]},"
		      "{\"name\":\"Kernel\",\"color\":\"orange\",\"subcategories\":[\"Other\"]},"
		      "{\"name\":\"JIT\",\"color\":\"green\",\"subcategories\":[\"Other\"]},"
		      "{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]}]}",
		      interval_in_ms(event), MAX(reader_modified(intake->session->reader), 1));
}

struct error *export_firefox(struct output *out, const struct export_options *options, u64 *samples)
{
	AUTO(firefox_release) struct firefox firefox = { 0 };

	TRY(intake_open(&firefox.intake, options, true));
	firefox.named.machine = firefox.intake.session->machine;
	firefox.named.details = options->no_inline ? 0 : SOURCE_INLINES;

	struct error *error = intake_run(&firefox.intake, take_sample, &firefox);

	if (event_is_off_cpu(intake_leader(&firefox.intake)))
		message_warning("in this format a short wait weighs as much as a long one; "
				"--to-pprof, --to-folded and perf flamegraph weigh them by length");
	output_char(out, '{');
	print_meta(out, &firefox.intake);
	output_string(out, ",\n\"libs\":[],\"processes\":[],\"pausedRanges\":[],\"threads\":[");
	vector_for_each (track, &firefox.tracks) {
		output_string(out, track == firefox.tracks.items ? "\n" : ",\n");
		print_track(out, &firefox, track);
	}
	output_string(out, "]}\n");
	*samples = firefox.intake.samples;
	return error;
}
