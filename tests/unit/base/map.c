#include "util/base/map.h"

#include "tests/support/unit.h"

static void agrees_with_an_array_through_random_puts_and_removes(void **state)
{
	enum {
		KEYS = 300
	};
	static char values[KEYS];
	void *expected[KEYS] = { 0 };
	AUTO(map_release) struct map map = { 0 };
	unsigned int seed = 1;

	for (int step = 0; step < 100000; step++) {
		u64 key = rand_r(&seed) % KEYS, probed = rand_r(&seed) % KEYS;
		void *value = rand_r(&seed) % 2 ? &values[step % KEYS] : NULL;
		void *previous =
			value ? map_put(&map, key << 12, value) : map_remove(&map, key << 12);

		assert_ptr_equal(previous, expected[key]);
		expected[key] = value;
		assert_ptr_equal(map_get(&map, probed << 12), expected[probed]);
	}
}

RUN_TESTS(TEST(agrees_with_an_array_through_random_puts_and_removes))
