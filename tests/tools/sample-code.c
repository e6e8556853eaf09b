/*
 * sample-code BINARY <SAMPLES: writes perf.data, of a process that has mapped all of BINARY. Each
 * line of input is a sample: a file offset in hexadecimal, and perhaps a period and an event, 0
 * or 1.
 */
#include <stdio.h>

#include "tests/support/recording.h"

#define BASE 0x10000000

int main(int count, char **words)
{
	AUTO(recording_release) struct recording recording = { 0 };
	char line[100];

	if (count != 2)
		return 2;
	add_event(&recording, "first", .sample_type = USUAL_FIELDS, .sample_id_all = 1);
	add_event(&recording, "second", .sample_type = USUAL_FIELDS, .sample_id_all = 1,
		  .config = 1);
	add_record(&recording, COMM, .pid = 7, .name = "sampled");
	add_record(&recording, MMAP2, .pid = 7, .address = BASE, .size = BASE, .name = words[1]);
	for (u64 time = 1; fgets(line, sizeof(line), stdin); time++) {
		char *rest;
		u64 offset = strtoull(line, &rest, 16), period = strtoull(rest, &rest, 10);
		u32 event = strtoul(rest, NULL, 10);

		add_record(&recording, SAMPLE, .pid = 7, .time = time, .ip = BASE + offset,
			   .period = period, .event = event, .cpu = time % 2);
	}
	recording_save(&recording, "perf.data");
	return 0;
}
