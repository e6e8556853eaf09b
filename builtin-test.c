#include <unistd.h>

#include "ui/command.h"
#include "ui/stdio/self-checks.h"

struct settings {
	struct string_list wanted;
	struct string_list skipped;
	bool in_this_process;
};

static void settings_release(struct settings *settings)
{
	string_list_release(&settings->wanted);
	string_list_release(&settings->skipped);
}

/* Verdicts go to stderr, where scripts that know upstream look for them. */
static struct error *run_check(struct invocation *call, const struct self_check *check,
			       bool is_skipped, bool in_child)
{
	AUTO(output_release) struct output out = output_to_fd(STDERR_FILENO);
	struct check_result result = { .verdict = CHECK_SKIPPED };

	if (!is_skipped)
		result = self_check_run(check, in_child);

	OWNED(error) reason = result.reason;

	error_free(choose_colors(&out, call->config));
	self_check_print(&out, check, &result);
	TRY(output_flush(&out));
	if (result.verdict == CHECK_FAILED)
		call->exit_status = 1;
	if (result.verdict == CHECK_FAILED || verbosity > 0)
		message_error(TAKE(reason));
	return NULL;
}

static struct error *parse_options(struct settings *settings, struct arguments *arguments)
{
	const struct option options[] = {
		OPTION_LIST('s', "skip", &settings->skipped, "checks", "leave these out"),
		OPTION_FLAG('F', "dont-fork", &settings->in_this_process,
			    "run the checks in this process, as for a debugger"),
		OPTION_VERBOSE,
	};

	return options_parse(
		OPTION_TABLE("perf test [<options>] [list] [<number>|<name>...]", options),
		arguments);
}

static struct error *run(struct invocation *call)
{
	AUTO(settings_release) struct settings settings = { 0 };
	AUTO(id_set_release) struct id_set wanted = { 0 };
	AUTO(id_set_release) struct id_set skipped = { 0 };

	TRY(parse_options(&settings, &call->arguments));

	bool lists = call->arguments.count && !strcmp(call->arguments.words[0], "list");

	for (int i = lists; i < call->arguments.count; i++)
		string_list_add(&settings.wanted, call->arguments.words[i]);
	TRY(self_checks_select(&settings.wanted, &wanted));
	TRY(self_checks_select(&settings.skipped, &skipped));
	for (const struct self_check *check = self_checks; check->name; check++) {
		s32 number = self_check_number(check);
		bool is_skipped = id_set_contains(&skipped, number);

		if (wanted.count && !id_set_contains(&wanted, number))
			continue;
		if (!lists)
			TRY(run_check(call, check, is_skipped, !settings.in_this_process));
		else if (!is_skipped)
			output_printf(call->out, "%3d: %s\n", number, check->name);
	}
	return NULL;
}

const struct command test_command = {
	.name = "test",
	.summary = "Check perf against the running kernel",
	.run = run,
};
