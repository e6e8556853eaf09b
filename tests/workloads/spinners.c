/* Two threads, "first" and "second", spin until killed. The file "ready" appears once they do. */
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>

static volatile unsigned long turns;

__attribute__((noinline)) static void spin_first(void)
{
	for (;;)
		turns += 1;
}

__attribute__((noinline)) static void spin_second(void)
{
	for (;;)
		turns += 2;
}

static void *second(void *unused)
{
	prctl(PR_SET_NAME, "second");
	rename("starting", "ready");
	spin_second();
	return NULL;
}

int main(void)
{
	FILE *sign = fopen("starting", "w");
	pthread_t thread;

	if (!sign)
		return 1;
	fclose(sign);
	prctl(PR_SET_NAME, "first");
	pthread_create(&thread, NULL, second, NULL);
	spin_first();
}
