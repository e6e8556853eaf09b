#include "tests/support/recording.h"

#define FEATURE_COUNT (64 * FEATURE_WORDS)
#define HEADER_SIZE 104
#define FIRST_HEADER_SIZE 72
#define SECTION_SIZE 16

struct bytes *recording_feature(struct recording *recording, u32 feature)
{
	recording->features[feature].foreign = recording->foreign;
	return &recording->features[feature];
}

void recording_group(struct recording *recording, u32 first, u32 size)
{
	struct bytes *to = recording_feature(recording, FEATURE_GROUP_DESC);

	put_u32(to, 1);
	put_counted_name(to, "{anon_group}");
	put_u32(to, first);
	put_u32(to, size);
}

static u32 attr_size(const struct recording *recording)
{
	return recording->attr_size ? recording->attr_size : 128;
}

static void put_attr(struct bytes *to, const struct event_attr *attr, u32 size)
{
	static const u8 widths[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2 };
	size_t end = to->out.size + size;

	put_u32(to, attr->type);
	put_u32(to, size);
	put_words(to,
		  WORDS(attr->config, attr->sample_period, attr->sample_type, attr->read_format));
	put_bit_fields(to, attr->flags, widths, ARRAY_SIZE(widths));
	put_u32(to, attr->wakeup_events);
	put_u32(to, attr->bp_type);
	put_words(to, WORDS(attr->config1, attr->config2, attr->branch_sample_type,
			    attr->sample_regs_user));
	put_u32(to, attr->sample_stack_user);
	put_u32(to, attr->clockid);
	put_u64(to, attr->sample_regs_intr);
	put_u32(to, attr->aux_watermark);
	put_u16(to, attr->sample_max_stack);
	put_u16(to, 0);
	put_u32(to, attr->aux_sample_size);
	put_u32(to, attr->aux_action);
	put_words(to, WORDS(attr->sig_data, attr->config3, attr->config4));
	output_repeat(&to->out, '\xff', (s64)end - (s64)to->out.size);
	to->out.size = end;
}

static void name_events(struct recording *recording)
{
	struct bytes *to = recording_feature(recording, FEATURE_EVENT_DESC);

	if (to->out.size || !recording->events.count || !recording->events.items[0]->name)
		return;
	put_u32(to, recording->events.count);
	put_u32(to, attr_size(recording));
	vector_for_each (event, &recording->events) {
		put_attr(to, &(*event)->attr, attr_size(recording));
		put_u32(to, 1);
		put_counted_name(to, (*event)->name);
		put_u64(to, EVENT_ID((*event)->index));
	}
}

static void put_feature_record(struct bytes *to, u32 feature, const struct output *bytes)
{
	bool is_payload = feature == FEATURE_TRACING_DATA;
	size_t start = put_record_start(
		to, is_payload ? RECORD_HEADER_TRACING_DATA : RECORD_HEADER_FEATURE, 0);

	if (is_payload) {
		put_u32(to, ALIGN_UP(bytes->size, 8));
		put_u32(to, 0);
		put_record_end(to, start);
	} else {
		put_u64(to, feature);
	}
	put_bytes(to, bytes->bytes, bytes->size);
	put_zeroes(to, -bytes->size % 8);
	if (!is_payload)
		put_record_end(to, start);
}

static void put_pipe(struct bytes *to, const struct recording *recording)
{
	put_u64(to, 16);
	vector_for_each (event, &recording->events) {
		size_t start = put_record_start(to, RECORD_HEADER_ATTR, 0);

		put_attr(to, &(*event)->attr, attr_size(recording));
		put_u64(to, EVENT_ID((*event)->index));
		put_record_end(to, start);
	}
	for (u32 feature = 0; feature < FEATURE_COUNT; feature++)
		if (recording->features[feature].out.size)
			put_feature_record(to, feature, &recording->features[feature].out);
	put_bytes(to, recording->data.out.bytes, recording->data.out.size);
}

static void put_features(struct bytes *to, const struct recording *recording)
{
	const struct bytes *features = recording->features;
	u64 offset = to->out.size;

	for (u32 i = 0; i < FEATURE_COUNT; i++)
		offset += features[i].out.size ? SECTION_SIZE : 0;
	for (u32 i = 0; i < FEATURE_COUNT; offset += features[i++].out.size)
		if (features[i].out.size)
			put_words(to, WORDS(offset, features[i].out.size));
	for (u32 i = 0; i < FEATURE_COUNT; i++)
		put_bytes(to, features[i].out.bytes, features[i].out.size);
}

static void put_file(struct bytes *to, const struct recording *recording)
{
	const struct output *data = &recording->data.out;
	u64 count = recording->events.count, stride = attr_size(recording) + SECTION_SIZE;
	u64 ids = recording->first_format ? FIRST_HEADER_SIZE : HEADER_SIZE;
	u64 attrs = ids + 8 * count, bits[FEATURE_WORDS] = { 0 };

	for (u32 i = 0; i < FEATURE_COUNT; i++)
		bits[i / 64] |= recording->features[i].out.size ? BIT(i % 64) : 0;
	put_words(to, WORDS(ids, stride, attrs, count * stride, attrs + count * stride,
			    recording->unfinished ? 0 : data->size, 0, 0));
	if (!recording->first_format)
		put_words(to, (struct word_list){ bits, FEATURE_WORDS });
	for (u64 i = 0; i < count; i++)
		put_u64(to, EVENT_ID(i));
	for (u64 i = 0; i < count; i++) {
		put_attr(to, &recording->events.items[i]->attr, attr_size(recording));
		put_words(to, WORDS(ids + 8 * i, 8));
	}
	put_bytes(to, data->bytes, data->size);
	if (!recording->first_format && !recording->unfinished)
		put_features(to, recording);
}

struct bytes recording_bytes(struct recording *recording)
{
	struct bytes whole = { .foreign = recording->foreign };

	name_events(recording);
	if (recording->first_format)
		put_bytes(&whole, "PERFFILE", 8);
	else
		put_u64(&whole, FILE_MAGIC);
	(recording->is_pipe ? put_pipe : put_file)(&whole, recording);
	return whole;
}

void recording_save(struct recording *recording, const char *path)
{
	AUTO(bytes_release) struct bytes whole = recording_bytes(recording);

	save_bytes(path, whole.out.bytes, whole.out.size);
}

void recording_release(struct recording *recording)
{
	event_list_release(&recording->events);
	bytes_release(&recording->data);
	for (u32 i = 0; i < FEATURE_COUNT; i++)
		bytes_release(&recording->features[i]);
}
