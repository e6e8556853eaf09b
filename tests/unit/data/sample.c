#include "tests/support/reading.h"

#define ALL_FIELDS (BIT(24) - 1)

static void add_full_event(struct recording *recording, u64 fields, u64 branch_type)
{
	add_event(recording, "cycles", .sample_type = fields, .sample_id_all = 1,
		  .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID | PERF_FORMAT_LOST,
		  .branch_sample_type = branch_type, .sample_regs_user = 0x101,
		  .sample_regs_intr = 0x7, .sample_stack_user = 64);
}

static void every_field_comes_from_its_place(void **state)
{
	for_each_form (recording) {
		add_full_event(&recording, ALL_FIELDS,
			       PERF_SAMPLE_BRANCH_HW_INDEX | PERF_SAMPLE_BRANCH_COUNTERS);
		add_record(&recording, SAMPLE, .ip = 1, .pid = 2, .tid = 3, .time = 4, .address = 5,
			   .stream_id = 6, .cpu = 7, .period = 8, .counts = WORDS(9),
			   .callchain = WORDS(10, 11), .raw = "raw", .raw_size = 4,
			   .branches = WORDS(12, 13, 2 | 300 << 4 | 5 << 20),
			   .user_registers = WORDS(14, 15), .user_stack = WORDS(16, 17),
			   .weight = 18, .data_source = 19, .transaction = 20,
			   .interrupt_registers = WORDS(21, 22, 23), .physical_address = 24,
			   .cgroup = 25, .data_page_size = 26, .code_page_size = 27,
			   .aux = WORDS(28));

		OWNED(reader) reader = open_recording(&recording);
		const struct sample *got = next_sample(reader);
		struct counter_value count = counter_values_at(&got->read, 0);
		struct branch branch = branch_stack_at(&got->branches, 0);
		const u64 scalars[] = { got->ip,
					got->id.pid,
					got->id.tid,
					got->id.time,
					got->address,
					got->id.stream_id,
					got->id.cpu,
					got->period,
					count.value,
					count.id,
					branch.from,
					branch.to,
					branch.mispredicted,
					branch.predicted,
					branch.cycles,
					branch.type,
					got->user_stack_size,
					got->weight,
					got->data_source,
					got->transaction,
					got->physical_address,
					got->cgroup,
					got->data_page_size,
					got->code_page_size,
					got->aux_size };

		assert_words((struct words){ (const u8 *)scalars, ARRAY_SIZE(scalars), false },
			     WORDS(1, 2, 3, 4, 5, 6, 7, 8, 9, EVENT_ID(0), 12, 13, 0, 1, 300, 5, 16,
				   18, 19, 20, 24, 25, 26, 27, 8));
		assert_words(got->callchain, WORDS(10, 11));
		assert_string_equal((const char *)got->raw, "raw");
		assert_words(got->user_registers.values, WORDS(14, 15));
		assert_words(got->interrupt_registers.values, WORDS(21, 22, 23));
	}
}

static void absent_registers_and_stack_take_one_word_each(void **state)
{
	RECORDING(recording);

	add_full_event(&recording, ALL_FIELDS, 0);
	add_record(&recording, SAMPLE, .counts = WORDS(1), .user_registers = WORDS(1, 2),
		   .user_stack = WORDS(3));
	add_record(&recording, SAMPLE, .counts = WORDS(1), .weight = 5, .code_page_size = 6);

	OWNED(reader) reader = open_recording(&recording);

	assert_int_equal(next_sample(reader)->user_stack_size, 8);

	const struct sample *sample = next_sample(reader);

	assert_int_equal(sample->user_registers.values.count, 0);
	assert_int_equal(sample->user_stack_size, 0);
	assert_int_equal(sample->weight, 5);
	assert_int_equal(sample->code_page_size, 6);
}

static void a_weight_struct_is_three_numbers(void **state)
{
	for_each_form (recording) {
		add_usual_event(&recording, PERF_SAMPLE_WEIGHT_STRUCT);
		add_record(&recording, SAMPLE, .weight = 0x0003000200000001);

		OWNED(reader) reader = open_recording(&recording);
		const struct sample *sample = next_sample(reader);

		assert_int_equal(sample->weight, 1);
		assert_int_equal(sample->instruction_latency, 2);
		assert_int_equal(sample->pipeline_latency, 3);
	}
}

static void records_find_their_event_by_either_kind_of_id(void **state)
{
	static const u64 id_fields[] = { PERF_SAMPLE_ID, PERF_SAMPLE_IDENTIFIER };
	const u64 fields = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
			   PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;

	for (size_t i = 0; i < ARRAY_SIZE(id_fields); i++) {
		for_each_form (recording) {
			add_full_event(&recording, fields | id_fields[i], 0);
			add_full_event(&recording, fields | id_fields[i] | PERF_SAMPLE_WEIGHT, 0);
			add_record(&recording, SAMPLE, .event = 1, .time = 2, .weight = 9);
			add_record(&recording, SAMPLE, .time = 3);
			add_record(&recording, COMM, .event = 1, .pid = 5, .tid = 6, .time = 1,
				   .cpu = 7, .name = "x");

			OWNED(reader) reader = open_recording(&recording);
			const struct record *comm = next_of_type(reader, PERF_RECORD_COMM);

			assert_int_equal(comm->event->index, 1);
			assert_int_equal(comm->id.tid, 6);
			assert_int_equal(comm->id.cpu, 7);
			assert_int_equal(next_sample(reader)->weight, 9);
			assert_int_equal(next_sample(reader)->weight, 0);
		}
	}
}

static void a_sample_without_a_period_weighs_the_fixed_one(void **state)
{
	RECORDING(recording);

	add_event(&recording, "cycles", .sample_type = PERF_SAMPLE_IP, .sample_period = 10007);
	add_record(&recording, SAMPLE, .ip = 1);

	OWNED(reader) reader = open_recording(&recording);

	assert_int_equal(next_sample(reader)->period, 10007);
}

static void add_deferring(struct recording *recording, s32 pid, u64 cookie)
{
	if (!recording->events.count)
		add_event(recording, "cycles", .sample_type = USUAL_FIELDS | PERF_SAMPLE_CALLCHAIN,
			  .sample_id_all = 1, .defer_callchain = 1, .defer_output = 1);
	add_record(recording, SAMPLE, .pid = pid, .ip = pid,
		   .callchain = WORDS(PERF_CONTEXT_KERNEL, 1, PERF_CONTEXT_USER_DEFERRED, cookie));
}

static void a_deferred_user_half_joins_the_samples_with_its_cookie(void **state)
{
	for_each_form (recording) {
		add_deferring(&recording, 7, 70);
		add_deferring(&recording, 8, 80);
		add_deferring(&recording, 7, 70);
		add_record(&recording, CALLCHAIN_DEFERRED, .pid = 7, .body = WORDS(70, 2, 5, 6));
		add_record(&recording, CALLCHAIN_DEFERRED, .pid = 8, .body = WORDS(81, 1, 9));

		OWNED(reader) reader = open_recording(&recording);

		for (int i = 0; i < 2; i++)
			assert_words(next_sample(reader)->callchain,
				     WORDS(PERF_CONTEXT_KERNEL, 1, PERF_CONTEXT_USER, 5, 6));
		assert_words(next_sample(reader)->callchain, WORDS(PERF_CONTEXT_KERNEL, 1));
	}
}

static void a_sample_stops_waiting_when_its_thread_or_the_recording_ends(void **state)
{
	RECORDING(recording);

	add_deferring(&recording, 7, 70);
	add_deferring(&recording, 8, 80);
	add_record(&recording, EXIT, .pid = 8);
	add_record(&recording, SAMPLE, .pid = 9, .ip = 9);
	assert_ips(&recording, WORDS(8, 9, 7));
}

RUN_TESTS(TEST(every_field_comes_from_its_place),
	  TEST(absent_registers_and_stack_take_one_word_each),
	  TEST(a_weight_struct_is_three_numbers),
	  TEST(records_find_their_event_by_either_kind_of_id),
	  TEST(a_sample_without_a_period_weighs_the_fixed_one),
	  TEST(a_deferred_user_half_joins_the_samples_with_its_cookie),
	  TEST(a_sample_stops_waiting_when_its_thread_or_the_recording_ends))
