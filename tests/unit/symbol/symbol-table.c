#include "util/symbol/symbol-table.h"

#include "tests/support/unit.h"

#define TABLE(table) AUTO(symbol_table_release) struct symbol_table table = { 0 }
#define add(table, start, size, name, ...) \
	symbol_table_add(table,            \
			 (struct symbol_entry){ .symbol = { start, size, name }, __VA_ARGS__ })

static const char *name_at(const struct symbol_table *table, u64 position)
{
	const struct symbol *symbol = symbol_table_find(table, position);

	return symbol ? symbol->name : "";
}

static void aliases_go_by_rank_then_underscores_then_length(void **state)
{
	TABLE(table);

	add(&table, 0x300, 16, "open");
	add(&table, 0x300, 16, "open64");
	add(&table, 0x100, 16, "local", .rank = RANK_LOCAL);
	add(&table, 0x100, 16, "__global");
	add(&table, 0x100, 16, "weak", .rank = RANK_WEAK);
	add(&table, 0x200, 16, "__libc_free");
	add(&table, 0x200, 16, "cfree@OLD", .rank = RANK_OLD_VERSION);
	add(&table, 0x200, 16, "free");
	symbol_table_finish(&table);
	assert_string_equal(name_at(&table, 0x100), "__global");
	assert_string_equal(name_at(&table, 0x200), "free");
	assert_string_equal(name_at(&table, 0x30f), "open64");
	assert_string_equal(name_at(&table, 0x310), "");
	assert_string_equal(name_at(&table, 0xff), "");
}

static void an_outer_symbol_resumes_after_an_inner_one(void **state)
{
	TABLE(table);

	add(&table, 100, 100, "outer");
	add(&table, 100, 10, "head");
	add(&table, 150, 10, "inner");
	symbol_table_finish(&table);
	assert_string_equal(name_at(&table, 109), "head");
	assert_string_equal(name_at(&table, 110), "outer");
	assert_string_equal(name_at(&table, 150), "inner");
	assert_string_equal(name_at(&table, 160), "outer");
}

static void an_unsized_symbol_ends_at_the_next_or_with_its_section(void **state)
{
	TABLE(table);

	add(&table, 100, 900, "assembly", .unsized = true);
	add(&table, 200, 50, "function");
	add(&table, 210, 790, "label within", .unsized = true);
	add(&table, 900, 100, "last of its section", .unsized = true);
	add(&table, 2000, 8, "far");
	symbol_table_finish(&table);
	assert_string_equal(name_at(&table, 199), "assembly");
	assert_string_equal(name_at(&table, 220), "function");
	assert_string_equal(name_at(&table, 250), "");
	assert_string_equal(name_at(&table, 999), "last of its section");
	assert_string_equal(name_at(&table, 1000), "");
}

static void a_size_does_not_wrap_around(void **state)
{
	TABLE(table);

	add(&table, U64_MAX - 10, 100, "top");
	symbol_table_finish(&table);
	assert_string_equal(name_at(&table, U64_MAX - 1), "top");
	assert_string_equal(name_at(&table, 5), "");
}

static void overlaps_come_out_as_if_painted_in_order_of_precedence(void **state)
{
	enum {
		SPAN = 70000,
		LONGEST = 100,
		COUNT = 3000
	};
	static char names[COUNT];
	static const char *painted[SPAN + LONGEST];
	TABLE(table);
	unsigned int seed = 1;

	for (u32 i = 0; i < COUNT; i++) {
		u64 start = rand_r(&seed) % SPAN, size = 1 + rand_r(&seed) % LONGEST;

		add(&table, start, size, &names[i], .precedence = i);
		for (u64 position = start; position < start + size; position++)
			painted[position] = &names[i];
	}
	symbol_table_finish(&table);
	for (u64 position = 0; position < ARRAY_SIZE(painted); position++) {
		const struct symbol *symbol = symbol_table_find(&table, position);

		assert_ptr_equal(symbol ? symbol->name : NULL, painted[position]);
	}
}

RUN_TESTS(TEST(aliases_go_by_rank_then_underscores_then_length),
	  TEST(an_outer_symbol_resumes_after_an_inner_one),
	  TEST(an_unsized_symbol_ends_at_the_next_or_with_its_section),
	  TEST(a_size_does_not_wrap_around),
	  TEST(overlaps_come_out_as_if_painted_in_order_of_precedence))
