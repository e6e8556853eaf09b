/*
 * waiter nap: sleeps for 300 ms in wait_here(), and prints how many nanoseconds that took.
 * waiter forever: a second thread says "ready", and both block for good in wait_forever().
 * waiter yield: two threads on one CPU give way to each other, and never block.
 * waiter volley COUNT: two threads wake each other through pipes, COUNT times each.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noipa)) static

static volatile int sink;
static int there[2], back[2], count;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

KEEP void wait_here(void)
{
	long long start = now();

	usleep(300000);
	printf("%lld\n", now() - start);
}

KEEP void *wait_forever(void *announces)
{
	if (announces)
		sink = write(STDOUT_FILENO, "ready\n", 6);
	for (;;)
		pause();
	return NULL;
}

KEEP void *give_way(void *unused)
{
	for (int i = 0; i < 500; i++)
		sched_yield();
	return unused;
}

KEEP void *volley(void *serves)
{
	char ball = 0;

	if (serves)
		sink = write(there[1], &ball, 1);
	for (int i = 0; i < count; i++)
		sink = read(serves ? back[0] : there[0], &ball, 1) > 0 &&
		       write(serves ? there[1] : back[1], &ball, 1);
	return NULL;
}

static void run_two(void *(*work)(void *))
{
	pthread_t other;

	pthread_create(&other, NULL, work, "the other");
	work(NULL);
	pthread_join(other, NULL);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "nap")) {
		wait_here();
	} else if (!strcmp(argv[1], "forever")) {
		run_two(wait_forever);
	} else if (!strcmp(argv[1], "yield")) {
		cpu_set_t cpus;

		CPU_ZERO(&cpus);
		CPU_SET(sched_getcpu(), &cpus);
		sched_setaffinity(0, sizeof(cpus), &cpus);
		run_two(give_way);
	} else if (argc > 2 && !pipe(there) && !pipe(back)) {
		count = atoi(argv[2]);
		run_two(volley);
	}
	return 0;
}
