#include "util/symbol/range-index.h"

#include "tests/support/random.h"
#include "tests/support/unit.h"

static void a_point_belongs_to_the_highest_id_that_holds_it(void **state)
{
	for (u64 round = 0, seed = 1; round < 50; round++) {
		AUTO(range_index_release) struct range_index index = { 0 };
		u32 expected[256];

		memset(expected, 0xff, sizeof(expected));
		for (u32 id = 0; id < round; id++) {
			u64 start = random_below(&seed, 200), end = start + random_below(&seed, 50);

			range_index_add(&index, start, end, id);
			for (u64 point = start; point < end; point++)
				expected[point] = id;
		}
		range_index_finish(&index);
		for (u64 point = 0; point < ARRAY_SIZE(expected); point++)
			assert_int_equal(range_index_find(&index, point), expected[point]);
	}
}

RUN_TESTS(TEST(a_point_belongs_to_the_highest_id_that_holds_it))
