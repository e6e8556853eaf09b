#include "ui/manual.h"

#include "tests/support/unit.h"

static void assert_drawn(const char *markdown, int width, bool color, const char *expected)
{
	AUTO(output_release) struct output out = { .color = color };

	manual_print(&out, markdown, width);
	assert_string_equal(output_text(&out), expected);
}

static void paragraphs_are_filled_by_characters_and_code_is_left_alone(void **state)
{
	assert_drawn("## Use\n\nééé two\nthree four\n\n    a  `b` c d e f g\n", 17, false,
		     "Use\n\n    ééé two three\n    four\n\n        a  `b` c d e f g\n");
}

static void an_option_stands_above_its_text(void **state)
{
	assert_drawn("- `-e`, `--event: x` *list*: what: to\n  count\n  - one\n- plain: item\n", 40,
		     false,
		     "    -e, --event: x list\n        what: to count\n        - one\n"
		     "    - plain: item\n");
}

static void marks_become_styles_except_in_code(void **state)
{
	assert_drawn("`a*b*` *c* 2 * 3 [d](e.md) \\*", 80, true,
		     "    \033[1ma*b*\033[m \033[4mc\033[m 2 * 3 d *\n");
}

static void table_columns_line_up(void **state)
{
	assert_drawn("| A | B |\n|---|---|\n| `x\\|y` | z |\n| | w |\n", 80, false,
		     "    A    B\n    ------\n    x|y  z\n         w\n");
}

RUN_TESTS(TEST(paragraphs_are_filled_by_characters_and_code_is_left_alone),
	  TEST(an_option_stands_above_its_text), TEST(marks_become_styles_except_in_code),
	  TEST(table_columns_line_up))
