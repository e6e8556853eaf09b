/* symbol-spin [clock|jit]: spends a moment of CPU time in one known place. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 30000000

static __attribute__((noinline)) void spin_here(void)
{
	for (volatile int round = 0; round < ROUNDS; round++)
		;
}

static void ask_vdso(void)
{
	struct timespec resolution;

	for (int round = 0; round < ROUNDS / 3; round++)
		clock_getres(CLOCK_MONOTONIC, &resolution);
}

/* Runs a copy of spin_here(), and lists it on stdout as a JIT compiler would. */
static int run_copy(void)
{
	const size_t size = 128;
	void *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		return 1;
	memcpy(code, (void *)spin_here, size);
	__builtin___clear_cache(code, (char *)code + size);
	printf("%p %zx LazyCompile:*spin app.js:1\n", code, size);
	((void (*)(void))code)();
	return 0;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "jit"))
		return run_copy();
	if (!strcmp(mode, "clock"))
		ask_vdso();
	else
		spin_here();
	return 0;
}
