#include "ui/command.h"
#include "ui/stdio/catalog.h"

/* Tracepoints that are out of reach fail the command only if nothing else was found. */
static struct error *select_events(struct catalog *catalog, const char *wanted)
{
	size_t before = catalog->entries.count;
	OWNED(error) error = catalog_add(catalog, wanted);

	if (catalog->entries.count > before) {
		if (error)
			message_note("tracepoints are left out: %s", error->message);
		return NULL;
	}
	if (!error)
		message_note("no event on this machine matches '%s'", wanted);
	return error_wrap(TAKE(error), "nothing found for '%s'", wanted);
}

static struct error *run(struct invocation *call)
{
	AUTO(catalog_release) struct catalog catalog = { 0 };
	struct catalog_style style = { 0 };
	bool names_only = false;
	struct error *error = NULL;
	const struct option options[] = {
		OPTION_FLAG('d', "desc", &style.descriptions, "say what each event counts"),
		OPTION_FLAG('v', "long-desc", &style.descriptions, "the same as --desc"),
		OPTION_FLAG(0, "details", &style.encodings, "show the numbers behind each name"),
		OPTION_FLAG(0, "raw-dump", &names_only, "print only the names, on one line"),
	};

	TRY(options_parse(
		OPTION_TABLE("perf list [<options>] [hw|sw|cache|pmu|tracepoint|<pattern>]...",
			     options),
		&call->arguments));
	/* With no words, the NULL that ends them selects everything. */
	for (int i = 0; i < MAX(call->arguments.count, 1); i++)
		error = error_first(error, select_events(&catalog, call->arguments.words[i]));

	if (names_only) {
		catalog_print_names(call->out, &catalog);
	} else if (catalog.entries.count) {
		invocation_page(call);
		style.titled = call->pager_pid;
		catalog_print(call->out, &catalog, style);
	}
	return error;
}

const struct command list_command = {
	.name = "list",
	.summary = "List the events that this machine can count",
	.run = run,
};
