#include "util/data/reader.h"

#include <time.h>

#include "util/base/message.h"
#include "util/data/attr.h"
#include "util/data/deferred-chains.h"
#include "util/data/input.h"
#include "util/data/order.h"
#include "util/data/stream.h"
#include "util/event/name.h"
#include "util/event/tracing-data.h"

/* A recording with no rounds is ordered a gigabyte at a time. */
#define MOST_WAITING_BYTES (1UL << 30)

/* Far enough ahead for a cache miss to be over when that record's turn comes. */
#define GUESS_DISTANCE 3

struct reader {
	struct input input;
	/* The input's, unless the measurement is live. */
	const struct event_list *events;
	const struct features *features;
	bool file_order;
	bool expects_trace;
	bool expects_counts;
	struct block_pool pool;
	struct stream stream;
	struct decoder decoder;
	struct order order;
	size_t waiting_records;
	struct deferred_chains deferred;
	struct record record;

	/* A pipe's events and features come before its first record from the kernel. */
	bool past_preamble;
	/* So many events have their names and formats. */
	size_t described;
	bool at_end;
	/* What ended the reading, or else the first record that had to be skipped. */
	struct error *fault;
	/* What was read and could not be used. */
	u64 stray_samples;
	u64 trace_bytes;
	u64 counts;
};

static void describe_events(struct reader *reader)
{
	struct tracing_data *formats = reader->input.features.tracing_data;

	while (reader->described < reader->input.events.count) {
		struct event *event = reader->input.events.items[reader->described++];

		if (formats && !event->format)
			tracing_data_describe(formats, event);
		if (!event->name)
			event->name = event_attr_name(&event->attr);
	}
}

static struct error *take_attr(struct reader *reader, struct cursor *in)
{
	struct event_attr attr = attr_read(in, attr_peek_size(in));

	TRY(cursor_error(in, "an attribute"));
	if (reader->input.events.count == MOST_EVENTS)
		return error_new("it passes the limit of %d events at offset %#llx", MOST_EVENTS,
				 cursor_offset(in));

	struct event *event = event_list_add(&reader->input.events, NULL, &attr);

	while (cursor_remaining(in) >= sizeof(u64))
		vector_push(&event->ids, cursor_u64(in));
	decoder_add_event(&reader->decoder, event);
	return NULL;
}

static void take_event_update(struct reader *reader, struct cursor *in)
{
	u64 kind = cursor_u64(in);
	struct event *event = map_get(&reader->decoder.events_by_id, cursor_u64(in));
	const char *name = kind == UPDATE_NAME ? cursor_string(in) : "";

	if (event && *name)
		event_rename(event, name);
}

static struct error *take_tracing_data(struct reader *reader, u32 size)
{
	AUTO(output_release) struct output payload = { 0 };
	u64 offset = reader->stream.offset;

	if (size > LARGEST_PART)
		return error_new(
			"the tracing data at offset %#llx is larger than the limit of %d MB",
			offset, LARGEST_PART >> 20);
	TRY(stream_take_payload(&reader->stream, size, &payload));
	if (!reader->input.features.tracing_data)
		reader->described = 0;

	struct cursor in = cursor_over(payload.bytes, payload.size, offset, reader->input.swapped);

	input_take_feature(&reader->input, FEATURE_TRACING_DATA, &in);
	return NULL;
}

static struct error *skip_hardware_trace(struct reader *reader, u64 size)
{
	TRY(stream_take_payload(&reader->stream, size, NULL));
	reader->trace_bytes += size;
	return NULL;
}

/* Perf's own records steer the reading, so they act as they are met and not in their turn. */
static struct error *obey(struct reader *reader, const struct stored_record *stored)
{
	struct cursor in = cursor_over(stored->bytes, stored->header.size, stored->offset,
				       reader->input.swapped);

	cursor_skip(&in, RECORD_HEADER_SIZE);
	switch (stored->header.type) {
	case RECORD_FINISHED_ROUND:
		order_end_round(&reader->order);
		return NULL;
	case RECORD_AUXTRACE:
		return skip_hardware_trace(reader, cursor_u64(&in));
	case RECORD_STAT:
		reader->counts++;
		reader->past_preamble |= reader->expects_counts;
		return NULL;
	case RECORD_HEADER_ATTR:
		TRY(stream_require_plain(&reader->stream, stored));
		return take_attr(reader, &in);
	case RECORD_HEADER_TRACING_DATA:
		return take_tracing_data(reader, cursor_u32(&in));
	case RECORD_HEADER_FEATURE:
		input_take_feature(&reader->input, cursor_u64(&in), &in);
		return NULL;
	case RECORD_EVENT_UPDATE:
		take_event_update(reader, &in);
		return NULL;
	default:
		return NULL;
	}
}

/* Queues records up to one of perf's own, or for as long as that takes no waiting. */
static struct error *queue_some(struct reader *reader)
{
	struct stored_record stored;

	TRY(stream_next(&reader->stream, &stored));
	reader->at_end = !stored.bytes;
	if (reader->at_end)
		return NULL;
	do {
		u64 time = reader->file_order ? 0 : decoder_time(&reader->decoder, stored.bytes);

		order_add(&reader->order, stored.block,
			  (struct block_entry){ time, stored.offset, stored.bytes });
		reader->waiting_records++;
		if (stored.header.type >= RECORD_HEADER_ATTR)
			return obey(reader, &stored);
		reader->past_preamble = true;
	} while (stream_next_buffered(&reader->stream, &stored));
	return NULL;
}

static bool is_full(const struct reader *reader)
{
	/* For tiny records this is more than their bytes. */
	size_t index_size = reader->waiting_records * sizeof(struct block_entry) +
			    reader->order.runs.count * sizeof(struct run);

	return reader->pool.in_use * BLOCK_SIZE + index_size > MOST_WAITING_BYTES;
}

static void read_on(struct reader *reader)
{
	struct error *error = queue_some(reader);

	/* A recorder that was killed stops where it stops. */
	if (reader->input.is_unfinished && reader->stream.is_cut) {
		error_free(TAKE(error));
		reader->at_end = true;
	}
	if (error) {
		reader->fault = error_first(reader->fault, error);
		reader->at_end = true;
	}
	if (reader->at_end || is_full(reader))
		order_flush(&reader->order);
	if (reader->past_preamble)
		describe_events(reader);
}

struct error *reader_open(const struct reader_options *options, struct reader **result)
{
	OWNED(reader) reader = NEW(struct reader);
	struct input *input = &reader->input;

	TRY(input_open(input, options->path, options->force));
	reader->events = &input->events;
	reader->features = &input->features;
	reader->file_order = options->file_order;
	reader->expects_trace = options->expects_trace;
	reader->expects_counts = options->expects_counts;
	reader->past_preamble = !input->is_pipe;
	reader->decoder = (struct decoder){ .events = &input->events, .swapped = input->swapped };
	vector_for_each (event, &input->events)
		decoder_add_event(&reader->decoder, *event);
	stream_init(&reader->stream, &reader->pool, input->fd, input->swapped, input->data_start,
		    input->data_end);
	while (!reader->past_preamble && !reader->at_end && !is_full(reader))
		read_on(reader);
	if (!input->events.count) {
		TRY(reader_check(reader));
		return error_new("%s: it names no event before offset %#llx", input->name,
				 reader->stream.offset);
	}
	reader->past_preamble = true;
	describe_events(reader);
	if (input->is_unfinished)
		message_warning(
			"%s was not finished: its recorder was killed or is still running, so "
			"its last moments are missing",
			input->name);
	*result = TAKE(reader);
	return NULL;
}

struct reader *reader_of_live(const struct event_list *events, const struct features *features)
{
	struct reader *reader = NEW(struct reader);

	*reader = (struct reader){
		.input = { .fd = -1,
			   .name = xstrdup("the measurement"),
			   .modified = time(NULL),
			   .is_pipe = true },
		.events = events,
		.features = features,
		.decoder.events = events,
		.at_end = true,
	};
	vector_for_each (event, events)
		decoder_add_event(&reader->decoder, *event);
	return reader;
}

void reader_free(struct reader *reader)
{
	if (!reader)
		return;
	deferred_chains_release(&reader->deferred);
	order_release(&reader->order);
	stream_release(&reader->stream);
	block_pool_release(&reader->pool);
	decoder_release(&reader->decoder);
	input_release(&reader->input);
	error_free(reader->fault);
	free(reader);
}

struct error *reader_check(struct reader *reader)
{
	return error_wrap(error_first(TAKE(reader->fault), TAKE(reader->input.fault)), "%s",
			  reader->input.name);
}

/* Returns whether `reader->record` is now one to give out. */
static bool decode(struct reader *reader, const struct block_entry *entry)
{
	struct record *record = &reader->record;
	struct error *error =
		decoder_decode(&reader->decoder, entry->bytes, entry->file_offset, record);

	if (unlikely(error)) {
		reader->fault = error_first(reader->fault, error);
		return false;
	}
	if (unlikely(!record->event)) {
		reader->stray_samples += record->type == PERF_RECORD_SAMPLE;
		return record->type != PERF_RECORD_SAMPLE;
	}
	if (unlikely(record->event->attr.defer_callchain || reader->deferred.waiting.count))
		return reader->file_order || !deferred_chains_hold(&reader->deferred, record);
	return true;
}

static struct error *finish(struct reader *reader)
{
	const char *name = reader->input.name;

	if (reader->stray_samples)
		message_warning("%s: skipped %llu samples that belong to no recorded event", name,
				reader->stray_samples);
	if (reader->trace_bytes && !reader->expects_trace)
		message_warning("%s: skipped %llu bytes of hardware trace (Intel PT, CoreSight or "
				"SPE), which this perf does not decode",
				name, reader->trace_bytes);
	if (reader->counts && !reader->expects_counts)
		message_warning("%s: skipped %llu counts from 'perf stat record'; see them with "
				"'perf stat report'",
				name, reader->counts);
	reader->stray_samples = reader->trace_bytes = reader->counts = 0;
	return reader_check(reader);
}

struct error *reader_next(struct reader *reader, const struct record **record)
{
	for (;;) {
		if (unlikely(reader->deferred.ready.count) &&
		    (*record = deferred_chains_take(&reader->deferred, &reader->decoder)))
			return NULL;

		const struct block_entry *entry = order_take(&reader->order);

		if (likely(entry)) {
			reader->waiting_records--;
			*record = &reader->record;
			if (likely(decode(reader, entry)))
				return NULL;
		} else if (!reader->at_end) {
			read_on(reader);
		} else if (reader->deferred.waiting.count) {
			deferred_chains_give_up(&reader->deferred);
		} else {
			*record = NULL;
			return finish(reader);
		}
	}
}

u64 reader_guess_ip(const struct reader *reader)
{
	const struct block_entry *entry = order_peek(&reader->order, GUESS_DISTANCE);
	const struct event *event = reader->record.event;
	u64 words[3] = { 0 };
	u16 size;

	if (!entry || !event || reader->input.swapped)
		return 0;
	/* Take it for a sample of the same event as the last. */
	memcpy(&size, entry->bytes + offsetof(struct perf_event_header, size), sizeof(size));
	if (size >= sizeof(words))
		memcpy(words, entry->bytes, sizeof(words));
	return event->attr.sample_type & PERF_SAMPLE_IDENTIFIER ? words[2] : words[1];
}

const struct event_list *reader_events(const struct reader *reader)
{
	return reader->events;
}

const struct features *reader_features(const struct reader *reader)
{
	return reader->features;
}

const struct event *reader_event_by_id(const struct reader *reader, u64 id)
{
	return map_get(&reader->decoder.events_by_id, id);
}

const struct file_header *reader_header(const struct reader *reader)
{
	return &reader->input.header;
}

s64 reader_modified(const struct reader *reader)
{
	return reader->input.modified;
}

const char *reader_name(const struct reader *reader)
{
	return reader->input.name;
}

bool reader_is_pipe(const struct reader *reader)
{
	return reader->input.is_pipe;
}
