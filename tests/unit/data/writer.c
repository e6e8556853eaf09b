#include "util/data/writer.h"

#include <unistd.h>

#include "tests/support/random.h"
#include "tests/support/reading.h"
#include "util/base/file.h"

/* The builder supplies what the kernel would. Sample n has address and time n. */
struct recorder {
	struct recording kernel;
	struct features features;
	struct destination destination;
	struct writer *writer;
	u64 samples;
};

static void recorder_start(struct recorder *recorder, bool is_pipe, int level)
{
	for (u32 i = 0; i < 2; i++) {
		struct event *event = add_event(&recorder->kernel, i ? "member" : "leader",
						.sample_type = USUAL_FIELDS | PERF_SAMPLE_ADDR,
						.sample_id_all = 1);

		vector_push(&event->ids, EVENT_ID(i));
		event->leader = recorder->kernel.events.items[0];
		event->group_size = 2 - i;
	}
	recorder->features.hostname = "host";
	recorder->features.present = BIT(FEATURE_HOSTNAME);
	assert_ok(destination_open(&recorder->destination, TEST_PATH));
	recorder->destination.is_pipe = is_pipe;
	assert_ok(writer_start(&recorder->destination, &recorder->kernel.events,
			       &recorder->features, level, &recorder->writer));
	assert_ok(destination_commit(&recorder->destination));
}

static void recorder_add(struct recorder *recorder, u64 *seed, u64 count)
{
	struct output *records = &recorder->kernel.data.out;

	output_clear(records);
	while (count--) {
		u64 number = ++recorder->samples;

		add_record(&recorder->kernel, SAMPLE, .event = number % 2, .ip = number,
			   .time = number, .address = random_next(seed));
	}
	assert_ok(writer_add(recorder->writer, records->bytes, records->size));
}

static void recorder_release(struct recorder *recorder)
{
	writer_free(recorder->writer);
	destination_release(&recorder->destination);
	features_release(&recorder->features);
	recording_release(&recorder->kernel);
}

static void assert_counts_up(const u64_vector *ips)
{
	for (size_t i = 0; i < ips->count; i++)
		assert_int_equal(ips->items[i], i + 1);
}

static void assert_readable(u64 least_samples)
{
	AUTO_VECTOR u64_vector ips = { 0 };
	OWNED(reader) reader = open_saved();
	const struct event_list *events = reader_events(reader);

	assert_string_equal(reader_features(reader)->hostname, "host");
	assert_string_equal(events->items[1]->name, "member");
	assert_ptr_equal(events->items[1]->leader, events->items[0]);
	assert_ok(read_ips(&ips));
	assert_counts_up(&ips);
	assert_true(ips.count >= least_samples);
}

static void a_recording_reads_back_at_every_moment_of_its_writing(void **state)
{
	for (u64 run = 0; run < 8; run++) {
		AUTO(recorder_release) struct recorder recorder = { 0 };
		u64 seed = run, safe = 0;

		recorder_start(&recorder, run & 1, run & 2);
		assert_readable(0);
		for (int round = 0; round < 4; round++) {
			recorder_add(&recorder, &seed, random_below(&seed, round % 2 ? 12000 : 10));
			assert_readable(safe);
			assert_ok(writer_end_round(recorder.writer));
			assert_readable(safe = recorder.samples);
		}
		assert_ok(writer_finish(recorder.writer));
		assert_readable(recorder.samples);
	}
}

/* Returns how many samples the longest cut still gave. */
static u64 check_every_cut(size_t size)
{
	u64 most = 0, previous = U64_MAX;

	while (size--) {
		AUTO_VECTOR u64_vector ips = { 0 };

		assert_int_equal(truncate(TEST_PATH, size), 0);

		OWNED(error) error = read_ips(&ips);

		assert_true(!error || strstr(error->message, "offset"));
		assert_counts_up(&ips);
		assert_true(ips.count <= previous);
		previous = ips.count;
		most = MAX(most, ips.count);
	}
	return most;
}

static void a_recording_cut_at_any_byte_gives_its_beginning(void **state)
{
	for (u64 run = 0; run < 4; run++) {
		AUTO(recorder_release) struct recorder recorder = { 0 };
		u64 seed = run;

		recorder_start(&recorder, run & 1, run & 2);
		recorder_add(&recorder, &seed, 2);
		assert_ok(writer_end_round(recorder.writer));
		recorder_add(&recorder, &seed, 2);
		assert_ok(writer_finish(recorder.writer));
		assert_int_equal(check_every_cut(writer_size(recorder.writer)), 4);
	}
}

static void the_previous_recording_is_replaced_only_on_commit(void **state)
{
	AUTO(destination_release) struct destination destination = { 0 };

	save_bytes("kept.data", "1", 1);
	assert_ok(destination_open(&destination, "kept.data"));
	assert_int_equal(write_fully(destination.fd, "2", 1), 0);

	AUTO_FREE char *before = file_read_value("kept.data");

	assert_ok(destination_commit(&destination));

	AUTO_FREE char *after = file_read_value("kept.data");
	AUTO_FREE char *old = file_read_value("kept.data.old");

	assert_string_equal(before, "1");
	assert_string_equal(after, "2");
	assert_string_equal(old, "1");
}

RUN_TESTS(TEST(a_recording_reads_back_at_every_moment_of_its_writing),
	  TEST(a_recording_cut_at_any_byte_gives_its_beginning),
	  TEST(the_previous_recording_is_replaced_only_on_commit))
