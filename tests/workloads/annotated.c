/* A loop with calls of every kind, whose instructions tests put samples on. */
#include <stdlib.h>
volatile long total;
void spin(const char *text, long rounds);

static __attribute__((noipa)) long triple(long number)
{
	return 3 * number;
}

__attribute__((noipa)) void spin(const char *text, long rounds)
{
	for (long i = 0; i < rounds; i++) {
		total += triple(i);
		total ^= strtol(text, NULL, 0);
	}
}

int main(int count, char **words)
{
	spin(words[0], 5000000);
	return 0;
}
