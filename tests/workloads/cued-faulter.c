/*
 * cued-faulter PAGES: for each line on stdin, each of two threads takes PAGES page faults, and
 * then a line is printed. The first line printed is the second thread's id.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_barrier_t both;
static long pages;

static void fault_in_step(void)
{
	long page_size = sysconf(_SC_PAGESIZE);
	volatile char *memory = mmap(NULL, pages * page_size, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((char *)memory, pages * page_size, MADV_NOHUGEPAGE);
	pthread_barrier_wait(&both);
	for (long page = 0; page < pages; page++)
		memory[page * page_size] = 1;
	pthread_barrier_wait(&both);
}

static void *follow(void *unused)
{
	printf("%d\n", gettid());
	for (;;)
		fault_in_step();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t second;
	char line[16];

	if (argc != 2)
		return 2;
	pages = strtol(argv[1], NULL, 10);
	setvbuf(stdout, NULL, _IOLBF, 0);
	pthread_barrier_init(&both, NULL, 2);
	pthread_create(&second, NULL, follow, NULL);
	while (fgets(line, sizeof(line), stdin)) {
		fault_in_step();
		puts("done");
	}
	return 0;
}
