/* Calls with known counts and arguments, for probes. Tests count the lines of weigh(). */
#include <unistd.h>

/* What <sys/sdt.h> makes of a marker with a semaphore and two arguments. */
#define MARK(provider, name, semaphore, first, second)                               \
	__asm__ volatile("990: nop\n"                                                \
			 ".pushsection .note.stapsdt, \"\", \"note\"\n"              \
			 ".balign 4\n"                                               \
			 ".4byte 8, 992f - 991f, 3\n"                                \
			 ".asciz \"stapsdt\"\n"                                      \
			 "991: .8byte 990b, 0, " #semaphore "\n"                     \
			 ".asciz \"" #provider "\", \"" #name "\", \"-4@%0 8@%1\"\n" \
			 "992: .balign 4\n"                                          \
			 ".popsection" ::"r"(first),                                 \
			 "m"(second))

struct item {
	int id;
	const char *label;
	short sizes[2][3];
	unsigned int flags : 3, mode : 5;
	union {
		long weight;
		char code[8];
	};
	struct item *next;
};

long total;
__attribute__((section(".probes"))) volatile unsigned short watchers;

static inline __attribute__((always_inline)) void tally(long amount)
{
	*(volatile long *)&total += amount;
}

static __attribute__((noipa)) long weigh(struct item *item, int round, const char *word)
{
	long sum = item->weight + round;

	tally(sum);
	tally(round);
	return sum;
}

int main(void)
{
	struct item last = { .id = 8, .label = "last" };
	struct item first = { 7, "first", { { 1, 2, 3 }, { 4, 5, -6 } }, 5, 17, { 1000 }, &last };
	int unused = getpid();

	for (int round = 0; round < 25; round++) {
		weigh(&first, round, "hello");
		if (watchers)
			MARK(shop, sale, watchers, round, first.weight);
		close(4000 + round);
	}
	(void)unused;
	return 0;
}
