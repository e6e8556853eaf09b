/*
 * Page faults in exact numbers, so that `record -e faults -c 1` has a known answer however loaded
 * the machine is. Build it at -O0, for frame pointers in every function.
 *
 *	main -> heavy -> touch				3000
 *	main -> light -> touch				 600
 *	main -> descend, five deep -> touch		 400
 *	a thread called "worker" -> work -> poke	1000
 */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static size_t page_size;

static char *fresh_pages(size_t count)
{
	char *pages = mmap(NULL, count * page_size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		abort();
	madvise(pages, count * page_size, MADV_NOHUGEPAGE);
	return pages;
}

static void touch(size_t count)
{
	volatile char *pages = fresh_pages(count);

	for (size_t i = 0; i < count; i++)
		pages[i * page_size] = 1;
}

static void poke(size_t count)
{
	volatile char *pages = fresh_pages(count);

	while (count--)
		pages[count * page_size] = 1;
}

static void heavy(void)
{
	touch(3000);
}

static void light(void)
{
	touch(600);
}

static void descend(int depth)
{
	if (depth > 1)
		descend(depth - 1);
	else
		touch(400);
}

static void *work(void *unused)
{
	prctl(PR_SET_NAME, "worker");
	poke(1000);
	return NULL;
}

int main(void)
{
	pthread_t worker;

	page_size = sysconf(_SC_PAGESIZE);
	heavy();
	light();
	descend(5);
	return pthread_create(&worker, NULL, work, NULL) || pthread_join(worker, NULL);
}
