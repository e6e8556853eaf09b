#include "util/symbol/source-text.h"

#include "tests/unit/symbol/files.h"

static void lines_are_the_same_however_the_file_was_saved(void **state)
{
	AUTO(source_texts_release) struct source_texts texts = { 0 };
	const char *path = "src/a.c";

	write_text(path, "\xef\xbb\xbfone\r\n\r\n\tthree");
	assert_string_equal(source_texts_line(&texts, (struct source_line){ path, 1 }), "one");
	assert_string_equal(source_texts_line(&texts, (struct source_line){ path, 2 }), "");
	assert_string_equal(source_texts_line(&texts, (struct source_line){ path, 3 }), "\tthree");
	assert_null(source_texts_line(&texts, (struct source_line){ path, 4 }));
	assert_null(source_texts_line(&texts, (struct source_line){ "missing.c", 1 }));
}

RUN_TESTS(TEST(lines_are_the_same_however_the_file_was_saved))
