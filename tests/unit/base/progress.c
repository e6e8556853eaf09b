#include "util/base/progress.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/unit.h"
#include "util/base/file.h"
#include "util/base/message.h"
#include "util/base/output.h"

#define WIPE "\r\033[K"

/* What a process shows on a terminal of its own when it does `work`. */
static void assert_shows(void (*work)(void), const char *expected)
{
	char shown[256] = "";
	size_t size = 0;
	AUTO_CLOSE int terminal = -1;
	pid_t child = forkpty(&terminal, NULL, NULL, NULL);

	if (child < 0)
		skip_test("there are no pseudo-terminals");
	if (!child) {
		setenv("TERM", "xterm", true);
		work();
		_exit(0);
	}
	for (ssize_t got; (got = read(terminal, shown + size, sizeof(shown) - size - 1)) > 0;)
		size += got;
	waitpid(child, NULL, 0);
	assert_string_equal(shown, expected);
}

static void update_late(u64 done, u64 total)
{
	progress_line_update(&(struct progress_line){ .activity = "work", .due = 1 }, done, total);
}

static void print(const char *text)
{
	AUTO(output_release) struct output out = output_to_fd(STDOUT_FILENO);

	output_string(&out, text);
	error_free(output_flush(&out));
}

static void work_briefly(void)
{
	AUTO(progress_line_end) struct progress_line line = { .activity = "work" };

	progress_line_update(&line, 1, 2);
}

static void work_and_warn(void)
{
	update_late(1, 4);
	message_warning("odd");
	update_late(1, 0);
	progress_line_end(&(struct progress_line){ 0 });
}

static void work_and_print(void)
{
	update_late(1, 4);
	print("result");
	update_late(2, 4);
}

static void work_into_a_file(void)
{
	dup2(open("result", O_WRONLY | O_CREAT, 0600), STDOUT_FILENO);
	work_and_print();
}

static void start_paging(void)
{
	int ends[2];

	if (pipe(ends))
		_exit(1);
	progress_keep_terminal();
	dup2(ends[1], STDOUT_FILENO);
	dup2(ends[1], STDERR_FILENO);
}

static void work_and_print_to_a_pager(void)
{
	start_paging();
	work_and_print();
}

static void work_and_warn_to_a_pager(void)
{
	start_paging();
	work_and_warn();
}

static void work_quietly(void)
{
	verbosity = -1;
	update_late(1, 4);
}

static void brief_or_quiet_work_shows_nothing(void **state)
{
	assert_shows(work_briefly, "");
	assert_shows(work_quietly, "");
}

static void a_message_and_the_end_wipe_the_line(void **state)
{
	assert_shows(work_and_warn,
		     WIPE "work: 25%" WIPE "perf: warning: odd\r\n" WIPE "work..." WIPE);
}

static void output_ends_the_line_unless_it_goes_to_a_file(void **state)
{
	assert_shows(work_and_print, WIPE "work: 25%" WIPE "result");
	assert_shows(work_into_a_file, WIPE "work: 25%" WIPE "work: 50%");
}

static void the_line_shows_until_a_pager_is_given_something(void **state)
{
	assert_shows(work_and_print_to_a_pager, WIPE "work: 25%" WIPE);
	assert_shows(work_and_warn_to_a_pager, WIPE "work: 25%" WIPE);
}

RUN_TESTS(TEST(brief_or_quiet_work_shows_nothing), TEST(a_message_and_the_end_wipe_the_line),
	  TEST(output_ends_the_line_unless_it_goes_to_a_file),
	  TEST(the_line_shows_until_a_pager_is_given_something))
