#include "util/base/intern.h"

#include "tests/support/unit.h"

#define COUNT 5000

static void ids_count_up_in_order_of_first_sight(void **state)
{
	AUTO(intern_table_release) struct intern_table table = { 0 };
	const u32 absent[3] = { 1, 1, 1 };

	assert_int_equal(intern_find(&table, absent, sizeof(absent)), ID_NONE);
	for (u32 i = 0; i < 2 * COUNT; i++) {
		const u32 key[3] = { 7, 7, i % COUNT << 16 };

		assert_int_equal(intern(&table, key, sizeof(key)), i % COUNT);
	}
	assert_int_equal(intern_count(&table), COUNT);
	assert_int_equal(((const u32 *)intern_keys(&table))[3 * 9 + 2], 9 << 16);
	assert_int_equal(intern_find(&table, absent, sizeof(absent)), ID_NONE);
}

static void pooled_strings_never_move(void **state)
{
	AUTO(string_pool_release) struct string_pool pool = { 0 };
	const char *first = string_pool_get(&pool, string_pool_intern(&pool, ""));

	for (int i = 0; i < 2 * COUNT; i++) {
		AUTO_FREE char *text = xasprintf("%*d", i % COUNT % 40, i % COUNT);

		assert_int_equal(string_pool_intern(&pool, text), 1 + i % COUNT);
		assert_string_equal(string_pool_get(&pool, 1 + i % COUNT), text);
	}
	assert_ptr_equal(string_pool_get(&pool, 0), first);
	assert_int_equal(string_pool_find(&pool, "absent"), ID_NONE);
}

static void an_arena_gives_zeroed_aligned_memory_of_any_size(void **state)
{
	AUTO(arena_release) struct arena arena = { 0 };

	for (size_t size = 1; size < 8 << 20; size *= 3) {
		u8 *memory = arena_alloc(&arena, size);

		assert_int_equal((uintptr_t)memory % 8, 0);
		assert_int_equal(memory[0] | memory[size - 1], 0);
		memset(memory, 0xff, size);
	}
}

RUN_TESTS(TEST(ids_count_up_in_order_of_first_sight), TEST(pooled_strings_never_move),
	  TEST(an_arena_gives_zeroed_aligned_memory_of_any_size))
