/*
 * Page faults in known numbers: 600 in touch() under heavy(), 300 under light(), and then, as a
 * thread with a wide name, 100 in a function with a long one.
 */
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define REAL_FRAME static __attribute__((noinline, used))
#define PAGES 1000

static volatile char *next;
static long page_size;

REAL_FRAME void touch(int pages)
{
	for (; pages; pages--, next += page_size)
		*next = 1;
}

REAL_FRAME void heavy(void)
{
	touch(600);
	next[-page_size] = 2;
}

REAL_FRAME void light(void)
{
	touch(300);
	next[-page_size] = 3;
}

REAL_FRAME void a_name_that_goes_on_and_on_far_past_the_edge_of_any_screen_until_its_very_end(void)
{
	for (int pages = 100; pages; pages--, next += page_size)
		*next = 4;
}

int main(void)
{
	page_size = sysconf(_SC_PAGESIZE);
	next = mmap(NULL, PAGES * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		    -1, 0);
	madvise((void *)next, PAGES * page_size, MADV_NOHUGEPAGE);
	heavy();
	light();
	prctl(PR_SET_NAME, "\u5de5\u4f5c\033[2J");
	a_name_that_goes_on_and_on_far_past_the_edge_of_any_screen_until_its_very_end();
	return 0;
}
