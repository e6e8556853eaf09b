/*
 * make-branches FILE PROGRAM: writes a recording of the samples on stdin, one to a line:
 *
 *	ADDRESS[,CALLER]... [FROM/TO/FLAGS/CYCLES[/TYPE]]...
 *
 * Branches come newest first. The flags are M (mispredicted), P (predicted), X (in a transaction)
 * and A (aborted), or -. Addresses are hexadecimal; PROGRAM is mapped whole at 400000, and the
 * kernel at ffffffff81000000. Every sample's period is 1000.
 */
#include "tests/support/recording.h"
#include "util/base/text.h"

#define KERNEL 0xffffffff81000000ULL
#define PROGRAM 0x400000ULL

static void put_chain(u64_vector *words, char *text)
{
	u64 context = 0;

	while (text) {
		u64 address = strtoull(strsep(&text, ","), NULL, 16);
		u64 own_context = address >= KERNEL ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;

		if (own_context != context)
			vector_push(words, own_context);
		context = own_context;
		vector_push(words, address);
	}
}

static void put_branch(u64_vector *words, char *text)
{
	static const char letters[] = "MPXA";
	u64 flags = 0;

	vector_push(words, strtoull(strsep(&text, "/"), NULL, 16));
	vector_push(words, strtoull(strsep(&text, "/"), NULL, 16));

	const char *given = strsep(&text, "/");

	for (u32 bit = 0; letters[bit]; bit++)
		flags |= (u64)(strchr(given, letters[bit]) != NULL) << bit;
	flags |= strtoull(strsep(&text, "/"), NULL, 10) << 4;
	vector_push(words, flags | (text ? strtoull(text, NULL, 10) << 20 : 0));
}

static void add_sample(struct recording *recording, const char *line, u64 time)
{
	AUTO(string_list_release) struct string_list fields = { 0 };
	AUTO_VECTOR u64_vector chain = { 0 };
	AUTO_VECTOR u64_vector branches = { 0 };

	string_list_split(&fields, line, " \n");
	if (!fields.count)
		return;
	put_chain(&chain, fields.items[0]);
	if (!chain.count)
		return;
	for (size_t i = 1; i < fields.count; i++)
		put_branch(&branches, fields.items[i]);
	add_record(recording, SAMPLE, .pid = 10, .time = time, .ip = chain.items[1], .period = 1000,
		   .callchain = { chain.items, chain.count },
		   .branches = { branches.items, branches.count });
}

int main(int argc, char **argv)
{
	AUTO(recording_release) struct recording recording = { 0 };
	char line[8192];

	if (argc != 3)
		return 2;
	add_event(&recording, "cycles", .sample_id_all = 1,
		  .sample_type = USUAL_FIELDS | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK,
		  .branch_sample_type = PERF_SAMPLE_BRANCH_ANY);
	add_record(&recording, MMAP, .pid = -1, .address = KERNEL, .size = 1 << 24,
		   .file_offset = KERNEL, .name = "[kernel.kallsyms]_text");
	put_u64(recording_feature(&recording, FEATURE_BRANCH_STACK), 0);
	add_record(&recording, COMM, .pid = 10, .name = "program");
	add_record(&recording, MMAP, .pid = 10, .address = PROGRAM, .size = 1 << 20,
		   .name = argv[2]);
	for (u64 time = 1; fgets(line, sizeof(line), stdin); time++)
		add_sample(&recording, line, time);
	recording_save(&recording, argv[1]);
	return 0;
}
