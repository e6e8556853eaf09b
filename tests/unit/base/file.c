#include "util/base/file.h"

#include <errno.h>
#include <unistd.h>

#include "tests/support/unit.h"

/* tests/run starts each program in an empty folder. */

static void a_fifo_is_neither_opened_nor_replaced(void **state)
{
	struct stat status;
	int fd = -1;

	assert_int_equal(mkfifo("fifo", 0600), 0);
	assert_error(file_open_regular("fifo", &fd, &status), "not a regular file");
	assert_error(file_replace("fifo", "", 0), "not a regular file");
	unlink("fifo");
}

static void values_are_trimmed_and_absence_keeps_its_errno(void **state)
{
	s64 number = 0;

	assert_ok(file_replace("value1", " -1\n", 4));
	assert_true(file_read_number(&number, "value%d", 1));
	assert_int_equal(number, -1);
	assert_null(file_read_value("value%d", 2));
	assert_int_equal(errno, ENOENT);
}

static void folders_are_made_with_their_parents_and_listed_in_order(void **state)
{
	AUTO(string_list_release) struct string_list names = { 0 };

	assert_ok(directory_create("top/b/c/", 0700));
	assert_ok(directory_create("top//a", 0700));
	assert_ok(directory_list("top", &names));
	assert_int_equal(names.count, 2);
	assert_string_equal(names.items[0], "a");
}

static void an_error_reads_from_context_to_advice(void **state)
{
	char *contents;

	assert_error(
		error_advise(error_wrap(file_read_all("absent", &contents, NULL), "-i"), "retry"),
		"-i: cannot open 'absent': No such file or directory; retry");
}

RUN_TESTS(TEST(a_fifo_is_neither_opened_nor_replaced),
	  TEST(values_are_trimmed_and_absence_keeps_its_errno),
	  TEST(folders_are_made_with_their_parents_and_listed_in_order),
	  TEST(an_error_reads_from_context_to_advice))
