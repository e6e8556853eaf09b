/* perf flamegraph: draws a recording, or records a command and draws it. */
#include "ui/command.h"
#include "ui/graph/flame.h"
#include "util/data/destination.h"
#include "util/export/flame-condense.h"

#define USAGE "perf flamegraph [<options>] [[--] <command>...]"
#define RECORDING "perf.data"

struct settings {
	struct export_options export;
	const char *output;
	const char *baseline;
	const char *title;
	const char *frequency;
	bool off_cpu;
};

static void settings_release(struct settings *settings)
{
	session_options_release(&settings->export.session);
}

static struct error *parse_options(struct invocation *call, struct settings *settings)
{
	struct session_options *session = &settings->export.session;
	struct sample_filter *filter = &session->filter;
	const struct option rows[] = {
		INPUT_OPTIONS(&session->input),
		OPTION_STRING('o', "output", &settings->output, "file",
			      "a .html or .svg file (default flamegraph.html); - is stdout"),
		OPTION_STRING(0, "diff", &settings->baseline, "old",
			      "colour by the change since this recording"),
		OPTION_STRING(0, "title", &settings->title, "text", "the heading"),
		OPTION_STRING('e', "event", &settings->export.event, "name",
			      "the event to draw, or to record"),
		OPTION_FLAG(0, "no-inline", &settings->export.no_inline,
			    "leave out inlined functions"),
		OPTION_VERBOSE,
		OPTION_QUIET("say only what goes wrong"),

		OPTION_HEADING("With a command"),
		OPTION_STRING('F', "freq", &settings->frequency, "hz", "samples a second"),
		OPTION_FLAG(0, "off-cpu", &settings->off_cpu, "record blocked time too"),

		OPTION_HEADING("Filters"),
		OPTION_LIST('c', "comms", &filter->comms, "comm,...", "only these commands"),
		OPTION_LIST('d', "dsos", &filter->objects, "dso,...",
			    "only samples in these objects"),
		OPTION_LIST('S', "symbols", &filter->symbols, "symbol,...",
			    "only samples in these functions"),
		OPTION_IDS(0, "pid", &filter->pids, "pid,...", "only these processes"),
		OPTION_IDS(0, "tid", &filter->tids, "tid,...", "only these threads"),
		OPTION_IDS('C', "cpu", &filter->cpus, "cpu,...", "only these CPUs"),
		OPTION_IDS(0, "parallelism", &filter->parallelism, "n,...",
			   "only while this many threads ran"),
		OPTION_STRING(0, "time", &filter->time, "start,stop", "only this stretch"),

		OPTION_HEADING("Names"),
		SYMBOL_OPTIONS(&session->symbols),
	};

	return options_parse(OPTION_TABLE(USAGE, rows, .stop_at_operand = true), &call->arguments);
}

static bool wants_page(const struct settings *settings)
{
	return text_ends_with(settings->output, ".html");
}

static struct error *check(const struct settings *settings, bool has_command)
{
	if (strcmp(settings->output, "-") && !text_ends_with(settings->output, ".svg") &&
	    !wants_page(settings))
		return error_usage(
			"cannot tell what to write to '%s'; end its name in .html or .svg",
			settings->output);
	if (has_command && settings->export.session.input.path)
		return error_usage("give a recording or a command to record, not both");
	if (!has_command && (settings->frequency || settings->off_cpu))
		return error_usage("--freq and --off-cpu need a command to record");
	if (has_command && settings->baseline && !strcmp(settings->baseline, RECORDING))
		return error_usage("the new recording will replace " RECORDING
				   "; say --diff " RECORDING ".old to compare with it");
	return NULL;
}

static void add_option(struct string_list *words, const char *option, const char *value)
{
	if (value) {
		string_list_add(words, option);
		string_list_add(words, value);
	}
}

static struct error *record(struct invocation *call, struct settings *settings)
{
	AUTO(string_list_release) struct string_list preset = { 0 };
	AUTO(string_list_release) struct string_list command = { 0 };

	string_list_split(&preset, "-g -o " RECORDING, " ");
	add_option(&preset, "-e", TAKE(settings->export.event));
	add_option(&preset, "-F", settings->frequency);
	if (settings->off_cpu)
		string_list_add(&preset, "--off-cpu");
	string_list_add(&preset, "--");
	for (int i = 0; i < call->arguments.count; i++)
		string_list_add(&command, call->arguments.words[i]);
	settings->export.session.input.path = RECORDING;
	return record_with_preset(call, &preset, &command);
}

static struct error *read_baseline(struct flame_profile *profile, const struct settings *settings)
{
	struct export_options options = settings->export;

	options.session.input.path = settings->baseline;
	return flame_read_baseline(profile, &options);
}

/* What was there before stays until there is something to put in its place. */
static struct error *draw(const struct settings *settings, struct destination *destination)
{
	const char *input = settings->export.session.input.path ?: RECORDING;
	AUTO(output_release) struct output out = output_to_fd(destination->fd);
	AUTO(flame_profile_release)
	struct flame_profile profile = {
		.in_full = wants_page(settings),
		.has_baseline = settings->baseline,
		.title = settings->title ?: input,
	};
	OWNED(error) fault = flame_read(&profile, &settings->export);
	u64 samples = flame_sample_count(&profile);

	if (!samples)
		return TAKE(fault)
			       ?: error_new("'%s' has no samples to draw; record for longer, or "
					    "filter less",
					    input);
	if (settings->baseline)
		TRY(read_baseline(&profile, settings));
	if (wants_page(settings)) {
		flame_condense(&profile);
		flame_draw_page(&out, &profile);
	} else {
		flame_draw_svg(&out, &profile);
	}
	TRY(output_flush(&out));
	TRY(destination_replace(destination));
	if (strcmp(settings->output, "-"))
		message_note("drew %llu samples in %s", samples, settings->output);
	return TAKE(fault);
}

static struct error *run(struct invocation *call)
{
	AUTO(settings_release) struct settings settings = { .output = "flamegraph.html" };

	TRY(session_options_configure(&settings.export.session, call->config));
	TRY(parse_options(call, &settings));
	if (!settings.output)
		return error_usage("there is nowhere to draw; name a file with --output");
	TRY(check(&settings, call->arguments.count));

	AUTO(destination_release) struct destination destination;

	TRY(destination_open(&destination, settings.output));
	TRY(destination_spare(&destination, settings.export.session.input.path));
	if (settings.baseline)
		TRY(destination_spare(&destination, settings.baseline));
	if (call->arguments.count)
		TRY(record(call, &settings));
	return draw(&settings, &destination);
}

const struct command flamegraph_command = {
	.name = "flamegraph",
	.summary = "Draw a recording, or a command, as a flame graph",
	.run = run,
};
