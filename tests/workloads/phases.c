/* Burns 100 ms of CPU time in serial(), and then as much in parallel() on each of two threads. */
#include <pthread.h>
#include <time.h>

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void burn(void)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do {
		for (int i = 0; i < 200000; i++)
			sink++;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000000000LL + now.tv_nsec - start.tv_nsec <
		 100000000);
}

__attribute__((noipa)) static void serial(void)
{
	burn();
}

__attribute__((noipa)) static void *parallel(void *unused)
{
	burn();
	return unused;
}

int main(void)
{
	pthread_t other;

	serial();
	pthread_create(&other, NULL, parallel, NULL);
	parallel(NULL);
	return pthread_join(other, NULL);
}
