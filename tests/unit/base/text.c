#include "util/base/text.h"

#include "tests/support/unit.h"

#define assert_parses(type, parser, expected, ...)       \
	do {                                             \
		type value_ = 0;                         \
		assert_ok(parser(__VA_ARGS__, &value_)); \
		assert_true(value_ == (expected));       \
	} while (0)

static void integers_are_decimal_or_hexadecimal_and_never_octal(void **state)
{
	assert_parses(u64, parse_u64, 10, " 010\r\n");
	assert_parses(u64, parse_u64, 255, "0XfF");
	assert_parses(u64, parse_u64, U64_MAX, "18446744073709551615");
	assert_parses(s64, parse_s64, -16, "-0x10");
	assert_parses(s64, parse_s64, INT64_MAX, "9223372036854775807");
	assert_parses(s64, parse_s64, INT64_MIN, "-9223372036854775808");
}

static void what_is_not_wholly_an_integer_is_refused(void **state)
{
	static const char *const texts[] = { "", " ", "-1", "1 2", "1.5", "1e3", "0x", "1,000" };
	u64 value;
	s64 signed_value;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_error(parse_u64(texts[i], &value), "not a whole number");
	assert_error(parse_u64("18446744073709551616", &value), "too large");
	assert_error(parse_s64("9223372036854775808", &signed_value), "too large");
	assert_error(parse_s64("--1", &signed_value), "not a whole number");
}

static void decimals_are_finite_and_have_a_point(void **state)
{
	double value;

	assert_parses(double, parse_double, 0.25, " .25 ");
	assert_error(parse_double("0,5", &value), "not a number");
	assert_error(parse_double("nan", &value), "not a number");
	assert_error(parse_double("1e999", &value), "not a number");
}

static void truth_has_several_spellings(void **state)
{
	bool value;

	assert_parses(bool, parse_bool, true, " Yes ");
	assert_parses(bool, parse_bool, false, "OFF");
	assert_error(parse_bool("", &value), "neither true nor false");
}

static void sizes_count_in_powers_of_two(void **state)
{
	u64 value;

	assert_parses(u64, parse_size, 16777216, "16M");
	assert_parses(u64, parse_size, 8589934592, "8 g");
	assert_error(parse_size("1T", &value), "B, K, M or G");
	assert_error(parse_size("17179869184G", &value), "too large");
}

static void durations_keep_every_nanosecond(void **state)
{
	u64 value;

	assert_parses(u64, parse_duration, 1500000, "1.5", NSEC_PER_MSEC);
	assert_parses(u64, parse_duration, 20000, "20us", NSEC_PER_SEC);
	assert_parses(u64, parse_duration, 1700000000123456789, "1700000000.123456789s", 1);
	assert_error(parse_duration("-1s", 1, &value), "not a time");
	assert_error(parse_duration("nan", 1, &value), "not a time");
	assert_error(parse_duration("1h", 1, &value), "not a time");
	assert_error(parse_duration("1e10s", 1, &value), "too large");
}

static void lines_are_numbered_past_a_mark_and_blank_lines(void **state)
{
	char text[] = BYTE_ORDER_MARK " one \r\n\r\n\t\ntwo";
	struct line_reader lines = line_reader_over(text);

	assert_string_equal(line_reader_next(&lines), "one");
	assert_string_equal(line_reader_next(&lines), "two");
	assert_int_equal(lines.number, 4);
	assert_null(line_reader_next(&lines));
}

static void lists_drop_spaces_and_empty_pieces(void **state)
{
	AUTO(string_list_release) struct string_list list = { 0 };

	string_list_split(&list, ", a b ,;c,", ",;");
	assert_int_equal(list.count, 2);
	assert_string_equal(list.items[0], "a b");
	assert_true(string_list_contains(&list, "c"));
	assert_false(string_list_contains(&list, "a"));
}

RUN_TESTS(TEST(integers_are_decimal_or_hexadecimal_and_never_octal),
	  TEST(what_is_not_wholly_an_integer_is_refused),
	  TEST(decimals_are_finite_and_have_a_point), TEST(truth_has_several_spellings),
	  TEST(sizes_count_in_powers_of_two), TEST(durations_keep_every_nanosecond),
	  TEST(lines_are_numbered_past_a_mark_and_blank_lines),
	  TEST(lists_drop_spaces_and_empty_pieces))
