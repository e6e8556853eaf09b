/*
 * make-sharing FILE [ARCH]: writes a recording of memory samples, on a machine with two nodes of
 *two CPUs and 1 GB each, from the lines on stdin:
 *
 *	map PID START SIZE OFFSET code|private|shared PATH
 *	KIND COUNT PID TID CPU CODE DATA LATENCY [CALLER...]
 *	later
 *
 * The samples of all lines are spread over the same second, and "later" starts the next one. Data
 * lies at the physical address that is its own modulo 2 GB.
 */
#include <sys/mman.h>

#include "tests/support/recording.h"
#include "util/base/text.h"

#define NODE_SIZE (1ULL << 30)
#define LOAD(level, snoop)                                                      \
	(PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level) | \
	 PERF_MEM_S(SNOOP, snoop))
#define STORE(outcome) (PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, outcome))

static const struct kind {
	const char *name;
	u64 source;
} kinds[] = {
	{ "load", LOAD(L1, NONE) },
	{ "hitm", LOAD(L3, HITM) },
	{ "locked-hitm", LOAD(L3, HITM) | PERF_MEM_S(LOCK, LOCKED) },
	{ "remote-hitm", LOAD(REM_CCE1, HITM) },
	{ "remote-hit", LOAD(REM_CCE1, HIT) },
	{ "dram", LOAD(LOC_RAM, MISS) },
	{ "remote-dram", LOAD(REM_RAM1, HIT) },
	{ "peer", LOAD(L3, NA) | PERF_MEM_S(SNOOPX, PEER) },
	{ "remote-peer", LOAD(REM_CCE1, NA) | PERF_MEM_S(SNOOPX, PEER) },
	{ "store", STORE(HIT) },
	{ "store-miss", STORE(MISS) },
};

static u64 number(const struct string_list *fields, size_t index)
{
	if (index >= fields->count)
		abort();
	return strtoull(fields->items[index], NULL, 0);
}

static void add_mapping(struct recording *recording, const struct string_list *fields)
{
	s32 pid = (s32)number(fields, 1);

	add_record(recording, COMM, .pid = pid, .name = "program");
	add_record(recording, MMAP2, .pid = pid, .address = number(fields, 2),
		   .size = number(fields, 3), .file_offset = number(fields, 4),
		   .protection = strcmp(fields->items[5], "code") ? PROT_READ | PROT_WRITE : 0,
		   .is_shared = !strcmp(fields->items[5], "shared"), .name = fields->items[6]);
}

static u64 source_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(name, kinds[i].name))
			return kinds[i].source;
	abort();
}

static void add_samples(struct recording *recording, const struct string_list *fields, u64 start)
{
	AUTO_VECTOR u64_vector chain = { 0 };
	u64 count = number(fields, 1), source = source_named(fields->items[0]);
	s32 pid = (s32)number(fields, 2), tid = (s32)number(fields, 3);

	vector_push(&chain, PERF_CONTEXT_USER);
	vector_push(&chain, number(fields, 5));
	for (size_t i = 8; i < fields->count; i++)
		vector_push(&chain, number(fields, i));
	add_record(recording, COMM, .pid = pid, .tid = tid, .name = "program");
	for (u64 i = 0; i < count; i++)
		add_record(recording, SAMPLE, .event = !!(source & PERF_MEM_OP_STORE), .pid = pid,
			   .tid = tid, .cpu = number(fields, 4), .ip = number(fields, 5),
			   .time = start + i * NSEC_PER_SEC / count, .address = number(fields, 6),
			   .physical_address = number(fields, 6) % (2 * NODE_SIZE),
			   .weight = number(fields, 7), .data_source = source,
			   .callchain = { chain.items, fields->count > 8 ? chain.count : 0 });
}

static void describe_machine(struct recording *recording, const char *arch)
{
	struct bytes *nodes = recording_feature(recording, FEATURE_NUMA_TOPOLOGY);
	struct bytes *memory = recording_feature(recording, FEATURE_MEM_TOPOLOGY);

	put_counted_name(recording_feature(recording, FEATURE_ARCH), arch);
	put_u32(recording_feature(recording, FEATURE_NRCPUS), 4);
	put_u32(recording_feature(recording, FEATURE_NRCPUS), 4);
	put_u32(nodes, 2);
	put_words(memory, WORDS(1, NODE_SIZE, 2));
	for (u32 node = 0; node < 2; node++) {
		put_u32(nodes, node);
		put_words(nodes, WORDS(NODE_SIZE >> 10, 0));
		put_counted_name(nodes, node ? "2-3" : "0-1");
		put_words(memory, WORDS(node, 2, 2, BIT(node)));
	}
}

int main(int argc, char **argv)
{
	AUTO(recording_release) struct recording recording = { 0 };
	u64 type = USUAL_FIELDS | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC |
		   PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CALLCHAIN;
	u64 start = NSEC_PER_SEC;
	char line[1024];

	add_event(&recording, "loads", .type = PERF_TYPE_RAW, .config = 0x1cd, .sample_type = type,
		  .sample_id_all = 1);
	add_event(&recording, "stores", .type = PERF_TYPE_RAW, .config = 0x82d0,
		  .sample_type = type, .sample_id_all = 1);
	describe_machine(&recording, argc > 2 ? argv[2] : "x86_64");
	while (fgets(line, sizeof(line), stdin)) {
		AUTO(string_list_release) struct string_list fields = { 0 };

		string_list_split(&fields, line, " \t\n");
		if (fields.count == 1)
			start += NSEC_PER_SEC;
		else if (fields.count == 7)
			add_mapping(&recording, &fields);
		else if (fields.count)
			add_samples(&recording, &fields, start);
	}
	recording_save(&recording, argv[1]);
	return 0;
}
