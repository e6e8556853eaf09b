#include "util/base/output.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/unit.h"
#include "util/base/file.h"

static void numbers_come_out_as_from_printf(void **state)
{
	static const u64 values[] = { 0, 9, 10, 0xabc, INT64_MAX, BIT(63), U64_MAX };
	AUTO(output_release) struct output out = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		for (int width = -22; width <= 22; width++) {
			u64 value = values[i];
			AUTO_FREE char *expected = xasprintf("%*llu%*lld%*llx%0*llu%*s", width,
							     value, width, (s64)value, width, value,
							     abs(width), value, width, "text");

			output_clear(&out);
			output_unsigned(&out, value, width);
			output_signed(&out, value, width);
			output_hex(&out, value, width);
			output_zero_padded(&out, value, abs(width));
			output_padded(&out, "text", width);
			assert_string_equal(output_text(&out), expected);
		}
	}
}

static void formatted_text_of_any_length_fits(void **state)
{
	for (int length = 0; length < 300; length++) {
		struct output out = { 0 };

		output_char(&out, 'x');
		output_printf(&out, "%*s", length, "");

		AUTO_FREE char *text = output_take(&out);

		assert_int_equal(strlen(text), length + 1);
	}
}

static void a_descriptor_gets_pieces_larger_than_the_buffer_in_order(void **state)
{
	AUTO_CLOSE int fd = memfd_create("output", 0);
	AUTO(output_release) struct output out = output_to_fd(fd);
	AUTO_FREE char *expected = xasprintf("a%300000s%700000s", "b", "c"), *written = NULL;

	output_char(&out, 'a');
	output_printf(&out, "%300000s", "b");
	output_padded(&out, "c", 700000);
	assert_ok(output_flush(&out));
	lseek(fd, 0, SEEK_SET);
	assert_ok(fd_read_all(fd, "memory", &written, NULL));
	assert_string_equal(written, expected);
}

static void a_failed_write_is_remembered(void **state)
{
	AUTO_CLOSE int fd = open("/dev/full", O_WRONLY);
	AUTO(output_release) struct output out = output_to_fd(fd);

	output_char(&out, 'a');
	assert_error(output_flush(&out), "No space left");
	assert_error(output_flush(&out), "No space left");
}

static void colour_needs_asking_for(void **state)
{
	AUTO(output_release) struct output out = { 0 };

	output_color(&out, COLOR_GREEN);
	out.color = true;
	output_color(&out, COLOR_RED);
	assert_string_equal(output_text(&out), "\033[31m");
}

RUN_TESTS(TEST(numbers_come_out_as_from_printf), TEST(formatted_text_of_any_length_fits),
	  TEST(a_descriptor_gets_pieces_larger_than_the_buffer_in_order),
	  TEST(a_failed_write_is_remembered), TEST(colour_needs_asking_for))
