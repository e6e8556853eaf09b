/* Each function takes a known number of page faults. -DSECOND_BUILD moves them and adds one. */
#include <sys/mman.h>
#include <unistd.h>

#define DEFINE_FAULTER(name, pages)                                                     \
	__attribute__((noinline)) static void name(void)                                \
	{                                                                               \
		long size = sysconf(_SC_PAGESIZE);                                      \
		for (int i = 0; i < (pages); i++)                                       \
			*(volatile char *)mmap(NULL, size, PROT_WRITE,                  \
					       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1; \
	}

#ifdef SECOND_BUILD
DEFINE_FAULTER(appears, 50)
DEFINE_FAULTER(grows, 300)
#else
DEFINE_FAULTER(grows, 100)
#endif
DEFINE_FAULTER(stays, 200)

int main(void)
{
#ifdef SECOND_BUILD
	appears();
#endif
	grows();
	stays();
	return 0;
}
