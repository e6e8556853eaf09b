/* Reading a built recording back, in a unit test. Each test program runs in its own folder. */
#pragma once

#include "tests/support/recording.h"
#include "tests/support/unit.h"
#include "util/data/reader.h"

#define TEST_PATH "test.data"

#define RECORDING(name, ...) AUTO(recording_release) struct recording name = { __VA_ARGS__ }

static inline void start_form(struct recording *recording, int form)
{
	recording_release(recording);
	*recording = (struct recording){ .is_pipe = form & 1, .foreign = form & 2 };
}

/* Declares `name` as an empty recording: a file and a pipe, in each byte order. */
#define for_each_form(name)          \
	for (int form_ = 0; !form_;) \
		for (RECORDING(name); form_ < 4; start_form(&(name), ++form_))

static inline void add_usual_event(struct recording *recording, u64 more_fields)
{
	add_event(recording, "cycles", .sample_type = USUAL_FIELDS | more_fields,
		  .sample_id_all = 1);
}

static inline struct reader *open_saved(void)
{
	struct reader *reader = NULL;

	assert_ok(reader_open(&(struct reader_options){ .path = TEST_PATH }, &reader));
	return reader;
}

static inline struct reader *open_recording(struct recording *recording)
{
	recording_save(recording, TEST_PATH);
	return open_saved();
}

/* Skips to the next record of `type`, which must exist. */
static inline const struct record *next_of_type(struct reader *reader, u32 type)
{
	const struct record *record = NULL;

	do {
		assert_ok(reader_next(reader, &record));
		if (!record)
			fail_test("no further record of type %u", type);
	} while (record->type != type);
	return record;
}

static inline const struct sample *next_sample(struct reader *reader)
{
	return &next_of_type(reader, PERF_RECORD_SAMPLE)->sample;
}

/* Appends the instruction pointer of each sample in the saved recording. */
static inline struct error *read_ips(u64_vector *ips)
{
	OWNED(reader) reader = NULL;
	const struct record *record = NULL;

	TRY(reader_open(&(struct reader_options){ .path = TEST_PATH }, &reader));
	do {
		TRY(reader_next(reader, &record));
		if (record && record->type == PERF_RECORD_SAMPLE)
			vector_push(ips, record->sample.ip);
	} while (record);
	return NULL;
}

static inline void assert_words(struct words words, struct word_list expected)
{
	if (words.count != expected.count || !words.bytes)
		fail_test("%u words, not %zu", words.count, expected.count);
	for (size_t i = 0; i < expected.count; i++)
		assert_int_equal(words_at(words, i), expected.items[i]);
}

static inline void assert_vector(const u64_vector *vector, struct word_list expected)
{
	assert_words((struct words){ (const u8 *)vector->items, vector->count, false }, expected);
}

/* The recording reads cleanly, and gives samples at these addresses in this order. */
static inline void assert_ips(struct recording *recording, struct word_list expected)
{
	AUTO_VECTOR u64_vector ips = { 0 };

	recording_save(recording, TEST_PATH);
	assert_ok(read_ips(&ips));
	assert_vector(&ips, expected);
}
