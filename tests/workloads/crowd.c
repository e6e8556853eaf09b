/*
 * crowd THREADS: starts the threads, prints "ready" and waits for a line. Each thread then takes
 * one page fault in touch_page(), and ends.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define STACK_SIZE (256 << 10)

static pthread_barrier_t cue;

__attribute__((noinline)) static void *touch_page(void *page)
{
	pthread_barrier_wait(&cue);
	*(volatile char *)page = 1;
	return NULL;
}

int main(int argc, char **argv)
{
	long count = argc == 2 ? strtol(argv[1], NULL, 10) : 1, page_size = sysconf(_SC_PAGESIZE);
	char *pages = mmap(NULL, count * page_size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_attr_t attributes;
	pthread_t thread;

	madvise(pages, count * page_size, MADV_NOHUGEPAGE);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_barrier_init(&cue, NULL, count + 1);
	for (long i = 0; i < count; i++)
		if (pthread_create(&thread, &attributes, touch_page, pages + i * page_size))
			return 1;
	puts("ready");
	fflush(stdout);
	getchar();
	pthread_barrier_wait(&cue);
	pthread_exit(NULL);
}
