#include "util/base/id-set.h"

#include "tests/support/unit.h"

static void assert_means(const char *text, const char *expected)
{
	AUTO(id_set_release) struct id_set set = { 0 };
	AUTO(output_release) struct output out = { 0 };

	assert_ok(id_set_parse(&set, text));
	id_set_print(&out, &set);
	assert_string_equal(output_text(&out), expected);
}

static void sets_print_as_the_kernel_prints_them(void **state)
{
	assert_means("7,0,3-5,4,1", "0-1,3-5,7");
	assert_means("\n", "");
}

static void spaces_part_numbers_but_not_a_range(void **state)
{
	assert_means("34 12\n56\n", "12,34,56");
	assert_means(" 0 - 3 , 8", "0-3,8");
}

static void impossible_ranges_are_refused(void **state)
{
	AUTO(id_set_release) struct id_set set = { 0 };

	assert_error(id_set_parse(&set, "3-1"), "runs backwards");
	assert_error(id_set_parse(&set, "-1"), "neither a number nor a range");
	assert_error(id_set_parse(&set, "1-"), "neither a number nor a range");
	assert_error(id_set_parse(&set, "1-2-3"), "neither a number nor a range");
	assert_error(id_set_parse(&set, "0-4294967296"), "the largest id");
	assert_int_equal(set.count, 0);
}

static void a_set_holds_what_was_added_and_no_more(void **state)
{
	AUTO(id_set_release) struct id_set set = { 0 };

	assert_false(id_set_contains(&set, 0));
	for (int id = 99; id >= -3; id -= 3)
		id_set_add(&set, id);
	for (int id = -5; id < 102; id++)
		assert_int_equal(id_set_contains(&set, id), id % 3 == 0);
}

RUN_TESTS(TEST(sets_print_as_the_kernel_prints_them), TEST(spaces_part_numbers_but_not_a_range),
	  TEST(impossible_ranges_are_refused), TEST(a_set_holds_what_was_added_and_no_more))
