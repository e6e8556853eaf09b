#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ui/command.h"
#include "util/base/file.h"

static const char *pager_program(void)
{
	const char *program = getenv("PERF_PAGER");

	if (!program)
		program = getenv("PAGER");
	return program ? program : "if command -v less >/dev/null; then less; else cat; fi";
}

void invocation_page(struct invocation *call)
{
	const char *program = pager_program();
	int ends[2];

	if (!call->wants_pager || call->pager_pid || !*program || !isatty(STDOUT_FILENO) ||
	    pipe2(ends, O_CLOEXEC))
		return;

	AUTO_CLOSE int read_end = ends[0];
	AUTO_CLOSE int write_end = ends[1];
	char *words[] = { "sh", "-c", (char *)program, NULL };
	posix_spawn_file_actions_t actions;

	setenv("LESS", "FRSX", 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, read_end, STDIN_FILENO);
	if (!posix_spawn(&call->pager_pid, "/bin/sh", &actions, NULL, words, environ)) {
		dup2(write_end, STDOUT_FILENO);
		if (isatty(STDERR_FILENO))
			dup2(write_end, STDERR_FILENO);
	}
	posix_spawn_file_actions_destroy(&actions);
}

void invocation_end_paging(struct invocation *call)
{
	if (!call->pager_pid)
		return;
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	TEMP_FAILURE_RETRY(waitpid(call->pager_pid, NULL, 0));
}
