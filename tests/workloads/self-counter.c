/*
 * self-counter EVENTS FLAGS: prints the counts of known page faults, through the counting library.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/counters/perf-counters.h"

static void *fault(void *count)
{
	size_t page = sysconf(_SC_PAGESIZE), size = *(size_t *)count * page;
	volatile char *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		memory[at] = 1;
	return NULL;
}

static void count_faults(struct perf_counters *counters, size_t pages)
{
	perf_counters_start(counters);
	fault(&pages);
	perf_counters_stop(counters);
}

int main(int argc, char **argv)
{
	char message[200] = "usage: self-counter EVENTS FLAGS";
	struct perf_counters *counters =
		argc == 3 ? perf_counters_open(argv[1], strtoul(argv[2], NULL, 0), message,
					       sizeof(message))
			  : NULL;
	pthread_t thread;

	if (!counters) {
		puts(message);
		return 3;
	}
	count_faults(counters, 8000);
	perf_counters_reset(counters);
	count_faults(counters, 100);
	fault(&(size_t){ 4000 });
	count_faults(counters, 200);
	perf_counters_start(counters);
	pthread_create(&thread, NULL, fault, &(size_t){ 1000 });
	pthread_join(thread, NULL);
	perf_counters_stop(counters);
	for (size_t i = 0; i <= perf_counters_size(counters); i++) {
		struct perf_count count = perf_counters_read(counters, i);

		printf("%s,%d,%.0f\n", count.name, count.status, count.value);
	}
	perf_counters_close(counters);
	return 0;
}
