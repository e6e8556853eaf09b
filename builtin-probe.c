#include <unistd.h>

#include "ui/command.h"
#include "ui/stdio/probes.h"
#include "util/capture/probe-plan.h"
#include "util/symbol/store.h"

#define DEFAULT_MAX_PLACES 128
#define USAGE                                                  \
	"perf probe [<options>] [-a | -D] <probe>...\n"        \
	"perf probe [<options>] -d <events> | -l [<events>]\n" \
	"perf probe [<options>] -F [<filter>] | -L <lines> | -V <place>"

/* A probe or a place, and the -x or -m that came before it. */
struct wish {
	const char *text;
	const char *program;
	const char *module;
};

struct request {
	struct probe_target_options target;
	VECTOR(struct wish) wishes;
	struct string_list removals;
	bool add, define, variables, list, functions;
	const char *lines;
	const char *filter;
	const char *sources;
	bool dry_run, force, externs, no_inlines, no_demangle;
	u32 max_places;
	/* The target that is open, and the wish that it was opened for. */
	struct probe_target *opened;
	struct wish opened_for;
};

static void request_release(struct request *request)
{
	vector_release(&request->wishes);
	string_list_release(&request->removals);
	probe_target_free(request->opened);
}

static struct error *add_wish(void *value, const char *text)
{
	struct request *request = value;

	vector_push(&request->wishes,
		    (struct wish){ text, request->target.program, request->target.module });
	return NULL;
}

/* The first one also holds for the probes before it. */
static void choose_target(struct request *request, const char *program, const char *module)
{
	if (!request->target.program && !request->target.module)
		vector_for_each (wish, &request->wishes)
			*wish = (struct wish){ wish->text, program, module };
	request->target.program = program;
	request->target.module = module;
}

static struct error *choose_program(void *request, const char *text)
{
	choose_target(request, text, NULL);
	return NULL;
}

static struct error *choose_module(void *request, const char *text)
{
	choose_target(request, NULL, text);
	return NULL;
}

static struct error *set_filter(void *filter, const char *text)
{
	return text ? option_parse_string(filter, text) : NULL;
}

static struct error *check_actions(const struct request *request)
{
	bool changes = request->add || request->removals.count;
	int actions = changes + request->define + request->variables + request->list +
		      request->functions + !!request->lines;

	if (actions != 1)
		return error_usage("give one of -a, -d, -D, -l, -F, -L and -V; only -d and -a go "
				   "together");
	if (request->filter && !request->functions && !request->variables && !request->list)
		return error_usage("--filter goes with -F, -V or -l");
	if (request->externs && !request->variables)
		return error_usage("--externs goes with -V");
	return NULL;
}

static struct error *parse_options(struct request *request, struct arguments *arguments)
{
	const struct option options[] = {
		OPTION_CALLBACK('a', "add", request, "probe", add_wish, "add a probe",
				.given = &request->add),
		OPTION_CALLBACK('D', "definition", request, "probe", add_wish,
				"print what would be given to the kernel",
				.given = &request->define),
		OPTION_LIST('d', "del", &request->removals, "events", "remove probes, by glob"),
		OPTION_CUSTOM('l', "list", &request->filter, "events", ARGUMENT_IF_PRESENT,
			      set_filter, "list probes", .given = &request->list),
		OPTION_CUSTOM('F', "funcs", &request->filter, "filter", ARGUMENT_IF_PRESENT,
			      set_filter, "list functions", .given = &request->functions),
		OPTION_STRING('L', "line", &request->lines, "lines",
			      "show source, numbering the lines that can be probed"),
		OPTION_CALLBACK('V', "vars", request, "place", add_wish,
				"list the variables that can be read at a place",
				.given = &request->variables),
		OPTION_CALLBACK('x', "exec", request, "path", choose_program,
				"probe this program or library"),
		OPTION_CALLBACK('m', "module", request, "module", choose_module,
				"probe this module, by name or path"),
		OPTION_STRING('k', "vmlinux", &request->target.vmlinux, "file",
			      "the kernel with its debug information"),
		OPTION_STRING('s', "source", &request->sources, "folder", "where the sources are"),
		OPTION_STRING(0, "filter", &request->filter, "filter",
			      "show only the functions or variables that pass"),
		OPTION_FLAG(0, "externs", &request->externs, "with -V, list global variables too"),
		OPTION_FLAG(0, "no-inlines", &request->no_inlines, "leave out inlined instances"),
		OPTION_FLAG(0, "no-demangle", &request->no_demangle,
			    "with -F, list names as stored"),
		OPTION_U32(0, "max-probes", &request->max_places, "count",
			   "how many places one probe may have"),
		OPTION_FLAG('f', "force", &request->force, "number a probe whose name is taken"),
		OPTION_FLAG('n', "dry-run", &request->dry_run, "add and remove nothing"),
		OPTION_QUIET("do not say what was added or removed"),
		OPTION_VERBOSE,
	};

	return options_parse(OPTION_TABLE(USAGE, options), arguments);
}

/* The operands together are one probe, so that it needs no quotes. */
static void take_operands(struct request *request, const struct arguments *operands,
			  struct output *joined)
{
	for (int i = 0; i < operands->count; i++)
		output_printf(joined, "%s%s", i ? " " : "", operands->words[i]);
	if (!operands->count)
		return;
	request->add = true;
	error_free(add_wish(request, output_text(joined)));
}

static struct error *open_target(struct request *request, const struct wish *wish)
{
	struct probe_target_options options = request->target;

	if (request->opened && wish->program == request->opened_for.program &&
	    wish->module == request->opened_for.module)
		return NULL;
	options.program = wish->program;
	options.module = wish->module;
	options.offline = !request->add;
	probe_target_free(TAKE(request->opened));
	request->opened_for = *wish;
	return probe_target_open(&options, &request->opened);
}

static struct error *prepare(struct request *request, const struct wish *wish,
			     struct probe_request *probe)
{
	TRY(probe_request_parse(probe, wish->text));
	probe->point.without_inlines = request->no_inlines;
	return open_target(request, wish);
}

static struct error *make_plan(struct request *request, struct probe_plan *plan)
{
	plan->force = request->force;
	plan->max_places = request->max_places;
	vector_for_each (wish, &request->wishes) {
		AUTO(probe_request_release) struct probe_request probe = { 0 };

		TRY(prepare(request, wish, &probe));
		TRY(probe_plan_add(plan, request->opened, &probe));
	}
	return NULL;
}

static struct error *define(struct request *request, struct output *out)
{
	AUTO(probe_plan_release) struct probe_plan plan = { 0 };

	TRY(make_plan(request, &plan));
	probes_print_definitions(out, &plan.probes);
	return NULL;
}

/* One event that is in use does not keep the rest. */
static struct error *remove_matching(const struct request *request, const struct tracefs *tracefs,
				     struct probes *doomed, struct output *report)
{
	struct error *failure = NULL;

	vector_for_each (filter, &request->removals) {
		size_t before = doomed->count;

		TRY(probes_read(doomed, tracefs, *filter));
		if (doomed->count == before && !request->add)
			return error_new("no probe matches '%s'; -l lists them", *filter);
	}
	vector_for_each (probe, doomed) {
		if (!probe_is_first(doomed, probe))
			continue;

		struct error *error = request->dry_run ? NULL : probe_remove(probe, tracefs);

		if (!error)
			probe_print_removed(report, probe);
		failure = error_first(failure, error);
	}
	return failure;
}

static struct error *change(struct request *request, struct output *report)
{
	AUTO(probe_plan_release) struct probe_plan plan = { 0 };
	AUTO(probes_release) struct probes removed = { 0 };
	OWNED(tracefs) tracefs = NULL;

	TRY(tracefs_open(&tracefs));
	TRY(remove_matching(request, tracefs, &removed, report));
	if (!request->add)
		return NULL;
	vector_for_each (wish, &request->wishes)
		TRY(dynamic_events_check(tracefs, wish->program ? USER_PROBES : KERNEL_PROBES));
	TRY(probes_read(&plan.existing, tracefs, "*"));
	/* After a dry run they are still there. */
	vector_for_each (probe, &plan.existing)
		probe->is_left_out = probes_have_event(&removed, probe->group, probe->name);
	TRY(make_plan(request, &plan));
	if (!request->dry_run)
		TRY(probes_install(&plan.probes, tracefs));
	probes_print_added(report, &plan.probes);
	return NULL;
}

static struct error *change_and_report(struct request *request)
{
	AUTO(output_release) struct output report = output_to_fd(STDERR_FILENO);
	AUTO(output_release) struct output unseen = { 0 };
	struct error *error = change(request, verbosity < 0 ? &unseen : &report);

	error = error_first(error, output_flush(&report));
	if (!error && request->dry_run)
		message_note("this was a dry run, and nothing has changed");
	return error;
}

static struct error *list(const struct request *request, struct output *out)
{
	AUTO(probes_release) struct probes probes = { 0 };
	OWNED(tracefs) tracefs = NULL;

	TRY(tracefs_open(&tracefs));
	TRY(probes_read(&probes, tracefs, request->filter ?: "*"));
	probes_describe(&probes, &request->target);
	probes_print(out, &probes);
	return NULL;
}

static struct error *show_variables(struct request *request, const struct wish *wish,
				    struct output *out)
{
	AUTO(probe_request_release) struct probe_request probe = { 0 };
	AUTO(probe_scopes_release) struct probe_scopes scopes = { 0 };

	TRY(prepare(request, wish, &probe));
	if (probe.kind != PROBE_AT_POINT || probe.arguments.count || probe.point.at_return)
		return error_new("-V takes a function or a line, with no arguments or %%return");
	TRY(probe_survey_variables(request->opened, &probe.point, request->filter ?: "*",
				   request->externs, &scopes));
	probe_scopes_print(out, wish->text, &scopes);
	return NULL;
}

static struct error *show_target(struct request *request, struct invocation *call)
{
	AUTO(probe_listing_release) struct probe_listing listing = { 0 };
	AUTO(string_list_release) struct string_list names = { 0 };

	TRY(probe_target_open(&request->target, &request->opened));
	if (request->lines) {
		TRY(probe_survey_lines(request->opened, request->lines, request->sources,
				       &listing));
		invocation_page(call);
		probe_listing_print(call->out, &listing);
		return NULL;
	}
	TRY(probe_survey_functions(request->opened, request->filter ?: "!_*", !request->no_demangle,
				   &names));
	invocation_page(call);
	probe_functions_print(call->out, &names);
	return NULL;
}

static struct error *run(struct invocation *call)
{
	AUTO_FREE char *store = store_choose(config_get(call->config, "buildid.dir"), NULL);
	AUTO(output_release) struct output operands = { 0 };
	AUTO(request_release)
	struct request request = {
		.target = { .store = store, .offline = true },
		.max_places = DEFAULT_MAX_PLACES,
	};

	TRY(parse_options(&request, &call->arguments));
	take_operands(&request, &call->arguments, &operands);
	TRY(check_actions(&request));
	if (request.define)
		return define(&request, call->out);
	if (request.list)
		return list(&request, call->out);
	if (request.functions || request.lines)
		return show_target(&request, call);
	if (!request.variables)
		return change_and_report(&request);
	vector_for_each (wish, &request.wishes)
		TRY(show_variables(&request, wish, call->out));
	return NULL;
}

const struct command probe_command = {
	.name = "probe",
	.summary = "Define new tracepoints in the kernel and in programs",
	.run = run,
};
