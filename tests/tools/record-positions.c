/*
 * record-positions [-g] FILE PATH [BUILD-ID]: writes a recording of a made-up machine in which PATH
 * is mapped whole, with a sample at each hexadecimal file offset on stdin. With -g that is also the
 * sample's call chain.
 */
#include "tests/support/recording.h"

#define BASE 0x7f0000000000ULL

static struct build_id parse_build_id(const char *hex)
{
	struct build_id id = { 0 };

	for (; hex && hex[0] && hex[1] && id.size < BUILD_ID_MAX_SIZE; hex += 2)
		id.bytes[id.size++] = strtoul((char[]){ hex[0], hex[1], '\0' }, NULL, 16);
	return id;
}

int main(int argc, char **argv)
{
	AUTO(recording_release) struct recording recording = { 0 };
	char line[64];
	bool chains = argc > 1 && !strcmp(argv[1], "-g");

	argv += chains;
	if (argc - chains < 3)
		return EXIT_FAILURE;
	add_event(&recording, "cycles",
		  .sample_type = USUAL_FIELDS | (chains ? PERF_SAMPLE_CALLCHAIN : 0),
		  .sample_id_all = 1);
	add_record(&recording, MMAP2, .pid = 7, .address = BASE, .size = 1ULL << 32,
		   .name = argv[2], .build_id = parse_build_id(argv[3]));
	for (u64 time = 1; fgets(line, sizeof(line), stdin); time++) {
		u64 ip = BASE + strtoull(line, NULL, 16);

		add_record(&recording, SAMPLE, .pid = 7, .time = time, .ip = ip,
			   .callchain = WORDS(PERF_CONTEXT_USER, ip));
	}
	recording_save(&recording, argv[1]);
	return EXIT_SUCCESS;
}
