/* Functions that are inlined two deep. Tests find their lines by the comments. */
volatile unsigned long sink;

static inline __attribute__((always_inline)) void spin(unsigned long turns)
{
	for (unsigned long i = 0; i < turns; i++)
		sink += i; /* in spin */
}

static inline __attribute__((always_inline)) void spin_twice(unsigned long turns)
{
	spin(turns); /* first spin */
	spin(turns * 2); /* second spin */
}

static __attribute__((noinline)) void leaf(unsigned long turns)
{
	spin_twice(turns); /* in leaf */
}

static inline __attribute__((always_inline)) void relay(unsigned long turns)
{
	leaf(turns); /* in relay */
}

int main(int argc, char **argv)
{
	relay(argc * 30000000UL); /* in main */
	return 0;
}
