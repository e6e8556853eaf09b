/*
 * loops MILLIONS: runs that many million turns of a two-instruction loop, three quarters of them in
 * one function and a quarter in another.
 */
#include <stdlib.h>

static inline __attribute__((always_inline)) void spin(long turns)
{
	do
		__asm__ volatile("" : "+r"(turns));
	while (--turns);
}

static __attribute__((noinline)) void three_quarters(long turns)
{
	spin(turns / 4 * 3);
}

static __attribute__((noinline)) void one_quarter(long turns)
{
	spin(turns / 4);
}

int main(int argc, char **argv)
{
	long turns = (argc > 1 ? strtol(argv[1], NULL, 10) : 1) * 1000000;

	three_quarters(turns);
	one_quarter(turns);
	return 0;
}
