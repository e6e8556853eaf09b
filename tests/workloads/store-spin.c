/*
 * store-spin [MODE]: spends a moment of CPU time in one known place.
 *   unlink  deletes its own file first
 *   clock   spends it in the vDSO
 *   jit     in a copy of the code, which it lists on stdout as in a JIT map
 *   huge    after moving its code onto anonymous memory; build it with -DHUGE_TEXT
 * It then says "spun" on stderr, and stays until stdin ends.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 20000000
#define HUGE_PAGE (2 << 20)
#define ANY_ACCESS (PROT_READ | PROT_WRITE | PROT_EXEC)

#ifdef HUGE_TEXT
#define ON_ITS_OWN_PAGE __attribute__((section("spinning"), aligned(HUGE_PAGE)))
__asm__(".pushsection spinning, 1, \"ax\"; .balign 0x200000; .long 0; .popsection");
#else
#define ON_ITS_OWN_PAGE
#endif

static ON_ITS_OWN_PAGE __attribute__((noinline)) void spin_here(void)
{
	for (volatile int round = 0; round < ROUNDS; round++)
		;
}

static void ask_vdso(void)
{
	struct timespec now;

	for (int round = 0; round < ROUNDS / 30; round++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

static void run_copy(void *place, size_t size)
{
	char code[128];

	memcpy(code, (void *)spin_here, sizeof(code));
	place = mmap(place, size, ANY_ACCESS, MAP_PRIVATE | MAP_ANONYMOUS | (place ? MAP_FIXED : 0),
		     -1, 0);
	if (place == MAP_FAILED)
		exit(EXIT_FAILURE);
	memcpy(place, code, sizeof(code));
	__builtin___clear_cache(place, (char *)place + sizeof(code));
	printf("%p %zx compiled inside\n", place, sizeof(code));
	fflush(stdout);
	((void (*)(void))place)();
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "unlink"))
		unlink(argv[0]);
	if (!strcmp(mode, "clock"))
		ask_vdso();
	else if (!strcmp(mode, "jit"))
		run_copy(NULL, 4096);
	else if (!strcmp(mode, "huge"))
		run_copy((void *)spin_here, HUGE_PAGE);
	else
		spin_here();
	fputs("spun\n", stderr);
	while (getchar() != EOF)
		;
	return EXIT_SUCCESS;
}
