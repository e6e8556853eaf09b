/* The command table, and the way from a command line to an exit status. */
#include <signal.h>
#include <unistd.h>

#include "ui/command.h"
#include "util/base/suggest.h"

#define EXIT_USAGE 129

static const struct command *const commands[] = {
	&buildid_list_command,
	&config_command,
	&evlist_command,
	&help_command,
	&list_command,
	&record_command,
	&report_command,
	&script_command,
	&stat_command,
	&version_command,
	NULL,
};

static struct error *dispatch(struct invocation *call)
{
	if (!call->arguments.count)
		return error_usage("no command given");

	const char *name = *call->arguments.words++;
	struct suggestion suggestion = { .typed = name };

	call->arguments.count--;
	for (const struct command *const *command = commands; *command; command++) {
		if (!strcmp((*command)->name, name)) {
			message_set_command((*command)->name);
			return (*command)->run(call);
		}
	}
	for (const struct command *const *command = commands; *command; command++)
		suggestion_offer(&suggestion, (*command)->name);
	return suggestion_advise(&suggestion, error_new("'%s' is not a perf command", name));
}

static int conclude(struct invocation *call, struct error *error)
{
	if (error && error->kind == ERROR_HELP) {
		output_string(call->out, error->message);
		error_free(TAKE(error));
	}
	error = error_first(error, output_flush(call->out));

	int status = !error ? call->exit_status : error->kind == ERROR_USAGE ? EXIT_USAGE : 1;

	message_error(error);
	invocation_end_paging(call);
	if (call->exit_signal) {
		signal(call->exit_signal, SIG_DFL);
		raise(call->exit_signal);
	}
	return status;
}

int main(int argc, char **argv)
{
	AUTO(string_list_release) struct string_list command_line = { 0 };
	AUTO(output_release) struct output out = output_to_fd(STDOUT_FILENO);
	AUTO(config_release) struct config config = { 0 };
	struct invocation call = {
		.arguments = { argv + 1, argc - 1 },
		.command_line = &command_line,
		.config = &config,
		.commands = commands,
		.out = &out,
		.wants_pager = true,
	};

	for (int i = 0; i < argc; i++)
		string_list_add(&command_line, argv[i]);
	out.color = isatty(STDOUT_FILENO);

	struct error *error = config_load(&config);

	return conclude(&call, error ? error : dispatch(&call));
}
