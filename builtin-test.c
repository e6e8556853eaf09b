#include <unistd.h>

#include "ui/command.h"
#include "util/capture/self-checks.h"

#define NAME_WIDTH 64

struct test_settings {
	struct string_list wanted;
	struct string_list skipped;
	bool in_this_process;
};

static void settings_release(struct test_settings *settings)
{
	string_list_release(&settings->wanted);
	string_list_release(&settings->skipped);
}

static u64 number_of(const struct self_check *check)
{
	return check - self_checks + 1;
}

/* Adds the checks that each word means: by number, or by a part of the name. */
static struct error *select_checks(const struct string_list *words, struct id_set *numbers)
{
	vector_for_each (word, words) {
		u64 number;
		bool is_number = succeeded(parse_u64(*word, &number)), matched = false;

		for (const struct self_check *check = self_checks; check->name; check++) {
			if (is_number ? number != number_of(check)
				      : !strcasestr(check->name, *word))
				continue;
			id_set_add(numbers, (s32)number_of(check));
			matched = true;
		}
		if (!matched)
			return error_usage("there is no check '%s'; see 'perf test list'", *word);
	}
	return NULL;
}

static void print_verdict(struct output *out, const struct check_result *result)
{
	if (result->verdict == CHECK_PASSED) {
		output_string(out, "Ok\n");
		return;
	}
	output_color(out, result->verdict == CHECK_FAILED ? COLOR_RED : COLOR_YELLOW);
	if (result->verdict == CHECK_FAILED)
		output_string(out, "FAILED!");
	else if (result->reason)
		output_printf(out, "Skip (needs %s)", ability_name(result->missing));
	else
		output_string(out, "Skip (user override)");
	output_color(out, COLOR_NONE);
	output_char(out, '\n');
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
	output_printf(&out, "%3llu: %-*s: ", number_of(check), NAME_WIDTH, check->name);
	print_verdict(&out, &result);
	TRY(output_flush(&out));
	if (result.verdict == CHECK_FAILED)
		call->exit_status = 1;
	if (result.verdict == CHECK_FAILED || verbosity > 0)
		message_error(TAKE(reason));
	return NULL;
}

static struct error *parse_options(struct test_settings *settings, struct arguments *arguments)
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
	AUTO(settings_release) struct test_settings settings = { 0 };
	AUTO(id_set_release) struct id_set wanted = { 0 };
	AUTO(id_set_release) struct id_set skipped = { 0 };

	TRY(parse_options(&settings, &call->arguments));

	bool lists = call->arguments.count && !strcmp(call->arguments.words[0], "list");

	for (int i = lists; i < call->arguments.count; i++)
		string_list_add(&settings.wanted, call->arguments.words[i]);
	TRY(select_checks(&settings.wanted, &wanted));
	TRY(select_checks(&settings.skipped, &skipped));
	for (const struct self_check *check = self_checks; check->name; check++) {
		s32 number = (s32)number_of(check);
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
