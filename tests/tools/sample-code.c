/*
 * sample-code BINARY <SAMPLES: writes perf.data, of a process that has mapped all of BINARY. Each
 * line of input is a sample: a file offset in hexadecimal, and perhaps a period and an event, 0
 * or 1. A BINARY of "[kernel.kallsyms]_text" or "NAME.ko" is mapped in the kernel.
 */
#include <stdio.h>

#include "tests/support/recording.h"
#include "util/base/text.h"

#define MAPPED_SIZE 0x10000000
#define KERNEL_BASE 0xffffffffa0000000

int main(int count, char **words)
{
	AUTO(recording_release) struct recording recording = { 0 };
	char line[100];

	if (count != 2)
		return 2;

	bool is_kernel = words[1][0] == '[',
	     in_kernel = is_kernel || text_ends_with(words[1], ".ko");
	u64 base = in_kernel ? KERNEL_BASE : MAPPED_SIZE;

	add_event(&recording, "first", .sample_type = USUAL_FIELDS, .sample_id_all = 1);
	add_event(&recording, "second", .sample_type = USUAL_FIELDS, .sample_id_all = 1,
		  .config = 1);
	add_record(&recording, COMM, .pid = 7, .name = "sampled");
	add_record(&recording, MMAP2, .pid = in_kernel ? -1 : 7, .address = base,
		   .size = MAPPED_SIZE, .file_offset = is_kernel ? base : 0, .name = words[1]);
	for (u64 time = 1; fgets(line, sizeof(line), stdin); time++) {
		char *rest;
		u64 offset = strtoull(line, &rest, 16), period = strtoull(rest, &rest, 10);
		u32 event = strtoul(rest, NULL, 10);

		add_record(&recording, SAMPLE, .pid = 7, .time = time, .ip = base + offset,
			   .period = period, .event = event, .cpu = time % 2);
	}
	recording_save(&recording, "perf.data");
	return 0;
}
