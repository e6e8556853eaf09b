/*
 * Data of many shapes. It prints the lines with which make-sharing maps it, and then the address of
 * each member and instruction, so that the compiler and not perf says where they are.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINE _Alignas(64)
#define SHOW(thing) printf("at %s %p\n", #thing, (void *)&(thing))

struct job {
	long id;
	long done;
	int cells[8];
};

LINE struct pair {
	long left;
	long right;
} counters = { 1, 0 };

LINE struct slot {
	int id;
	int count;
} slots[8];

LINE struct {
	struct {
		short grid[3][4];
	} inner;
	union {
		long whole;
		char bytes[8];
	};
	unsigned int : 8;
	unsigned int flag : 1;
} nested;

/* All three lie in one word. */
LINE struct {
	unsigned int ready : 1;
	char state;
	unsigned int uses : 9;
} narrow;

LINE struct {
	pthread_mutex_t lock;
	long total;
} guarded;

/* Most of it lies past the file's last page. */
LINE long far[1 << 16];

void finish(struct job *job, long value);
void fill(struct job *job, long index, int value);
long peek(const long *slot);

/* At -O2, the first instruction of each is its access. */
__attribute__((noinline)) void finish(struct job *job, long value)
{
	job->done = value;
}

__attribute__((noinline)) void fill(struct job *job, long index, int value)
{
	job->cells[index] = value;
}

__attribute__((noinline)) long peek(const long *slot)
{
	return *slot;
}

static void show_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[1024];

	while (maps && fgets(line, sizeof(line), maps)) {
		char *rest = line, *path = strpbrk(line, "/[");
		unsigned long start = strtoul(rest, &rest, 16), end = strtoul(rest + 1, &rest, 16);

		printf("map 10 %#lx %#lx %#lx %s %s", start, end - start,
		       strtoul(rest + 5, NULL, 16), rest[3] == 'x' ? "code" : "private",
		       path ? path : "//anon\n");
	}
}

int main(void)
{
	static LINE int hits[2];
	struct job *heap = aligned_alloc(64, 64);

	show_mappings();
	SHOW(counters.left), SHOW(counters.right);
	SHOW(slots[0].count), SHOW(slots[3].count);
	SHOW(nested.inner.grid[2][1]), SHOW(nested.whole);
	SHOW(narrow), SHOW(narrow.state);
	SHOW(guarded.lock), SHOW(guarded.total);
	SHOW(far[60000]), SHOW(far[60001]);
	SHOW(hits[0]), SHOW(hits[1]);
	SHOW(heap->id), SHOW(heap->done), SHOW(heap->cells[5]);
	SHOW(finish), SHOW(fill), SHOW(peek), SHOW(main);
	free(heap);
	return 0;
}
