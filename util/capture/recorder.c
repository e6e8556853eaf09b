#include "util/capture/recorder.h"

#include "util/base/message.h"
#include "util/capture/binaries.h"
#include "util/capture/drain.h"
#include "util/capture/host.h"
#include "util/capture/sequencer.h"
#include "util/capture/stack-plan.h"
#include "util/capture/synthesis.h"
#include "util/capture/transcriber.h"
#include "util/data/writer.h"
#include "util/event/parse.h"
#include "util/symbol/store.h"

struct recorder {
	struct recorder_options *options;
	struct recorder_outcome *outcome;
	struct supervisor supervisor;
	struct destination destination;
	struct event *tracker;
	struct scope scope;
	struct counter_set counters;
	struct ring_set rings;
	struct drain *drain;
	struct sequencer sequencer;
	struct transcriber transcriber;
	struct features features;
	struct binaries binaries;
	struct writer *writer;
	/* Records as they came, and as they are stored. */
	struct output round;
	struct output stored;
	bool is_over;
};

void recorder_options_release(struct recorder_options *options)
{
	event_list_release(&options->events);
	target_release(&options->target);
	supervisor_options_release(&options->course);
}

static void recorder_release(struct recorder *recorder)
{
	drain_free(recorder->drain);
	ring_set_release(&recorder->rings);
	counter_set_release(&recorder->counters);
	scope_release(&recorder->scope);
	writer_free(recorder->writer);
	destination_release(&recorder->destination);
	supervisor_release(&recorder->supervisor);
	sequencer_release(&recorder->sequencer);
	transcriber_release(&recorder->transcriber);
	binaries_release(&recorder->binaries);
	features_release(&recorder->features);
	output_release(&recorder->round);
	output_release(&recorder->stored);
}

static struct error *settle_options(struct recorder *recorder)
{
	struct recorder_options *options = recorder->options;
	struct target *target = &options->target;
	bool is_switched = options->course.schedule.starts_disabled || options->course.control;

	TRY(target_settle(target, options->course.workload[0]));
	if (options->per_thread && (target_is_cpus(target) || target->cpus.count))
		return error_usage("--per-thread follows threads, and cannot go with -a or -C");
	target->no_inherit |= options->per_thread;
	if (!options->events.count)
		TRY(event_list_parse(&options->events, "cycles:P"));
	options->course.stdout_is_taken = destination_is_stdout(options->path);
	TRY(sampling_prepare(&options->sampling, target, is_switched, &options->events,
			     &recorder->tracker));
	return stacks_plan(&options->sampling, target, &options->events, &options->ring_size);
}

static struct error *open_events(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	struct counter_options how = {
		.sampled = true,
		.any_cpu = options->per_thread,
		.start_disabled = options->course.schedule.starts_disabled,
	};
	struct transcriber_options transcription = {
		.keeps_stacks = options->sampling.raw_stacks,
		.keeps_registers = options->sampling.user_registers,
		.symbols = { .store = options->store,
			     .held = &recorder->binaries.held,
			     .quiet = true },
	};

	TRY(scope_init(&recorder->scope, &options->target, recorder->supervisor.workload.pid));
	TRY(counter_set_open(&recorder->counters, &options->events, &recorder->scope, how));
	TRY(transcriber_init(&recorder->transcriber, &options->events, &recorder->features,
			     &transcription));
	recorder->sequencer.decoder = &recorder->transcriber.decoder;
	TRY(ring_set_map(&recorder->rings, &recorder->counters, options->ring_size));
	return drain_start(&recorder->rings, &recorder->counters, &recorder->transcriber.decoder,
			   options->priority, &recorder->drain);
}

static void describe_run(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	struct features *features = &recorder->features;

	host_describe(features);
	if (options->sampling.has_clock)
		host_describe_clock(features, options->sampling.clock);
	features->perf_version = options->version;
	vector_for_each (word, options->command_line)
		vector_push(&features->command_line, *word);
	features->present |= BIT(FEATURE_VERSION) | BIT(FEATURE_CMDLINE) |
			     (options->no_build_ids ? 0 : BIT(FEATURE_BUILD_ID));
	recorder->binaries.features = features;
	binaries_add_vdso(&recorder->binaries);
}

static void note_sample_time(struct features *features, u64 time)
{
	if (!time)
		return;
	if (!features->first_sample_time || time < features->first_sample_time)
		features->first_sample_time = time;
	features->last_sample_time = MAX(features->last_sample_time, time);
	features->present |= BIT(FEATURE_SAMPLE_TIME);
}

/* What cannot wait for a record's turn. */
static struct error *inspect(struct recorder *recorder, u8 *bytes, u32 type)
{
	struct recorder_outcome *outcome = recorder->outcome;

	if (type == PERF_RECORD_SAMPLE) {
		outcome->samples++;
		note_sample_time(&recorder->features,
				 decoder_time(&recorder->transcriber.decoder, bytes));
		return NULL;
	}

	struct record record = { 0 };

	TRY(decoder_decode(&recorder->transcriber.decoder, bytes, 0, &record));
	if (type == PERF_RECORD_MMAP2)
		binaries_take(&recorder->binaries, &record, bytes);
	else if (type == PERF_RECORD_LOST || type == PERF_RECORD_LOST_SAMPLES)
		outcome->lost_samples += record.lost.count;
	outcome->throttles += type == PERF_RECORD_THROTTLE;
	return NULL;
}

static struct error *write_round(struct recorder *recorder)
{
	struct output *round = &recorder->round;

	for (size_t at = 0; at < round->size;) {
		u8 *bytes = (u8 *)round->bytes + at;
		struct perf_event_header header = record_header(bytes, false);

		TRY(inspect(recorder, bytes, header.type));
		at += header.size;
	}
	sequencer_add(&recorder->sequencer, round);
	output_clear(&recorder->stored);
	for (const u8 *bytes; (bytes = sequencer_next(&recorder->sequencer));)
		TRY(transcriber_take(&recorder->transcriber, bytes, &recorder->stored));
	TRY(transcriber_take_waiting(&recorder->transcriber, recorder->is_over, &recorder->stored));
	if (!recorder->stored.size)
		return NULL;
	TRY(writer_add(recorder->writer, recorder->stored.bytes, recorder->stored.size));
	/* The end of a round would let readers go on without the older samples that still wait. */
	if (waiting_samples_any(&recorder->transcriber.waiting))
		return NULL;
	return writer_end_round(recorder->writer);
}

static bool samples_kernel(const struct event_list *events)
{
	vector_for_each (event, events)
		if (!(*event)->attr.exclude_kernel)
			return true;
	return false;
}

/* Listening starts before the look at /proc, so that nothing falls between the two. */
static struct error *write_beginning(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;

	describe_run(recorder);
	recorder->transcriber.quality.kernel_has_names =
		synthesize_kernel(&recorder->round, recorder->tracker, &recorder->features);
	if (!recorder->transcriber.quality.kernel_has_names && samples_kernel(&options->events))
		message_warning(
			"the kernel hides its addresses from you, so its samples will have no "
			"names; run as root, or 'sudo sysctl kernel.kptr_restrict=0'");
	TRY(writer_start(&recorder->destination, &options->events, &recorder->features,
			 options->compression_level, &recorder->writer));
	if (!target_is_workload(&options->target))
		open_event_switch(&recorder->counters.events.items[recorder->tracker->index], true);
	synthesize_tasks(&recorder->round, recorder->tracker, &recorder->scope);
	return write_round(recorder);
}

static struct error *write_next_round(struct recorder *recorder, bool *had_one)
{
	*had_one = drain_take(recorder->drain, &recorder->round);
	recorder->outcome->rounds += *had_one && recorder->round.size;
	return *had_one ? write_round(recorder) : NULL;
}

static struct error *write_until_over(struct recorder *recorder)
{
	u64 limit = recorder->options->size_limit;
	bool had_round;

	while (supervisor_wait(&recorder->supervisor, NEVER, drain_fd(recorder->drain))) {
		TRY(write_next_round(recorder, &had_round));
		if (limit && writer_size(recorder->writer) >= limit) {
			message_note("the recording has reached --max-size, and ends here");
			break;
		}
	}
	vector_for_each (open, &recorder->counters.events)
		open_event_switch(open, false);
	drain_stop(recorder->drain);
	do
		TRY(write_next_round(recorder, &had_round));
	while (had_round);
	recorder->is_over = true;
	output_clear(&recorder->round);
	return write_round(recorder);
}

/* A LOST record needs room in its ring, so the last losses show only in the counters. */
static struct error *write_losses(struct recorder *recorder)
{
	u64 total = 0;

	output_clear(&recorder->round);
	vector_for_each (open, &recorder->counters.events) {
		vector_for_each (counter, &open->counters) {
			struct record_trailer trailer = { &open->event->attr,
							  { .id = counter->id } };
			u64 lost = counter_read(counter, open->event).lost;

			if (lost)
				encode_lost_samples(&recorder->round, lost, &trailer);
			total += lost;
		}
	}
	recorder->outcome->lost_samples = MAX(recorder->outcome->lost_samples, total);
	return writer_add(recorder->writer, recorder->round.bytes, recorder->round.size);
}

static struct error *write_rest(struct recorder *recorder)
{
	TRY(destination_commit(&recorder->destination));
	recorder->outcome->path = xstrdup(recorder->destination.path);
	TRY(write_until_over(recorder));
	TRY(write_losses(recorder));
	binaries_add_jit_maps(&recorder->binaries);
	recorder->outcome->quality =
		quality_describe(&recorder->transcriber.quality, recorder->outcome->lost_samples);
	if (recorder->outcome->quality)
		recorder->features.quality =
			features_keep(&recorder->features, recorder->outcome->quality);
	return writer_finish(recorder->writer);
}

static void keep_binaries(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	AUTO_FREE char *store = store_choose(options->store, NULL);
	struct keeping how = { .store = store,
			       .kernel_has_names = recorder->transcriber.quality.kernel_has_names };

	if (!store || options->no_store || options->no_build_ids)
		return;
	vector_for_each (event, &options->events)
		how.everything |= !!((*event)->attr.sample_type &
				     (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_BRANCH_STACK));
	message_error_as_warning(error_advise(
		binaries_keep(&recorder->binaries, recorder->transcriber.machine, &how),
		"the recording is whole, but has names only while its binaries stay in place; "
		"use --buildid-dir for another store, or -N for none"));
}

struct error *recorder_run(struct recorder_options *options, struct recorder_outcome *outcome)
{
	AUTO(recorder_release)
	struct recorder recorder = { .options = options, .outcome = outcome, .destination.fd = -1 };

	TRY(settle_options(&recorder));
	TRY(supervisor_init(&recorder.supervisor, &options->course));
	TRY(destination_open(&recorder.destination, options->path));
	TRY(open_events(&recorder));
	TRY(write_beginning(&recorder));
	TRY(supervisor_start(&recorder.supervisor, &recorder.counters));

	struct error *error = write_rest(&recorder);

	/* A reader at the other end of a pipe need not wait for the workload to go. */
	destination_release(&recorder.destination);
	supervisor_finish(&recorder.supervisor);
	if (!error)
		keep_binaries(&recorder);
	outcome->size = writer_size(recorder.writer);
	outcome->original_size = writer_original_size(recorder.writer);
	outcome->compressed_size = writer_compressed_size(recorder.writer);
	outcome->exit_status = supervisor_exit_status(&recorder.supervisor);
	outcome->interruption = recorder.supervisor.interruption;
	return error;
}
