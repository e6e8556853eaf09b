/* cc count.c $(pkg-config --cflags --libs perf-counters) */
#include <perf-counters.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void)
{
	char message[256];
	struct perf_counters *counters = perf_counters_open("instructions,page-faults,task-clock",
							    0, message, sizeof(message));
	size_t size = 16 << 20;

	if (!counters) {
		fprintf(stderr, "%s\n", message);
		return 1;
	}

	char *volatile memory = malloc(size);

	perf_counters_start(counters);
	memset(memory, 1, size);
	perf_counters_stop(counters);

	for (size_t i = 0; i < perf_counters_size(counters); i++) {
		struct perf_count count = perf_counters_read(counters, i);

		if (count.status == PERF_COUNT_VALID)
			printf("%-16s %12.2f %s\n", count.name, count.value, count.unit);
		else
			printf("%-16s %12s\n", count.name, "no count");
	}
	perf_counters_close(counters);
	free(memory);
	return 0;
}
