#include "util/base/cursor.h"

#include "tests/support/unit.h"

static const u8 bytes[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17 };

static struct cursor over_bytes(bool big_endian)
{
	bool swapped = big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);

	return cursor_over(bytes, sizeof(bytes), 0x100, swapped);
}

static void reads_unaligned_numbers_in_either_byte_order(void **state)
{
	struct cursor big = over_bytes(true), little = over_bytes(false);

	assert_int_equal(cursor_u8(&big), 1);
	assert_int_equal(cursor_u16(&big), 0x0203);
	assert_int_equal(cursor_u32(&big), 0x04050607);
	assert_int_equal(cursor_u64(&big), 0x08090a0b0c0d0e0f);
	assert_ok(cursor_error(&big, "all"));
	cursor_skip(&little, 1);
	assert_int_equal(words_at(words_from(cursor_words(&little, 2), 1), 0), 0x11100f0e0d0c0b0a);
}

static void failure_sticks_and_keeps_its_offset(void **state)
{
	struct cursor in = over_bytes(true);

	cursor_skip(&in, 14);
	assert_int_equal(cursor_u32(&in), 0);
	assert_int_equal(cursor_u8(&in), 0);
	assert_error(cursor_error(&in, "a record"),
		     "a record is cut short or damaged at offset 0x10e");
}

static void sizes_that_would_wrap_around_fail(void **state)
{
	struct cursor in = over_bytes(true);

	assert_int_equal(cursor_words(&in, BIT(61) + 1).count, 0);
	assert_true(in.failed);
	in = over_bytes(true);
	assert_int_equal(cursor_count(&in, BIT(31), SIZE_MAX / BIT(31) + 1), 0);
	in = over_bytes(true);
	assert_null(cursor_bytes(&in, U64_MAX));
}

static void a_slice_fails_alone_unless_its_bytes_are_missing(void **state)
{
	struct cursor in = over_bytes(true), slice = cursor_slice(&in, 3);

	assert_int_equal(cursor_u16(&slice), 0x0102);
	assert_int_equal(cursor_u16(&slice), 0);
	assert_int_equal(cursor_offset(&slice), 0x102);
	assert_int_equal(cursor_u8(&in), 4);
	assert_true(cursor_slice(&in, 14).failed && in.failed);
}

static void a_string_must_end_within_bounds(void **state)
{
	struct cursor in = cursor_over("ab\0cd", 5, 0, false);

	assert_string_equal(cursor_string(&in), "ab");
	assert_string_equal(cursor_string(&in), "");
	assert_true(in.failed);
}

RUN_TESTS(TEST(reads_unaligned_numbers_in_either_byte_order),
	  TEST(failure_sticks_and_keeps_its_offset), TEST(sizes_that_would_wrap_around_fail),
	  TEST(a_slice_fails_alone_unless_its_bytes_are_missing),
	  TEST(a_string_must_end_within_bounds))
