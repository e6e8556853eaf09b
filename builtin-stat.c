#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "ui/command.h"
#include "ui/stdio/counts.h"
#include "util/analysis/count-cgroups.h"
#include "util/analysis/count-events.h"
#include "util/analysis/counting.h"
#include "util/analysis/metrics.h"
#include "util/base/file.h"
#include "util/event/parse.h"
#include "util/event/siblings.h"

struct stat_settings {
	struct event_list events;
	struct metric_request metrics;
	struct metric_plan plan;
	bool topdown;
	bool figures_only_given;
	int detail;
	bool no_events;
	bool all_user;
	bool all_kernel;
	struct target target;
	struct counting_options counting;
	struct string_list each_cgroup;
	bool by[AGGREGATION_MODES];
	bool no_merge;
	bool merge_cores;

	struct count_printer printer;
	bool big_num_given;
	const char *path;
	bool append;
	int log_fd;
	bool log_fd_given;
};

static void settings_release(struct stat_settings *settings)
{
	metric_plan_release(&settings->plan);
	string_list_release(&settings->metrics.names);
	event_list_release(&settings->events);
	string_list_release(&settings->each_cgroup);
	cpu_sites_release(&settings->counting.counts.sites);
	target_release(&settings->target);
	supervisor_options_release(&settings->counting.supervisor);
	if (settings->printer.locale)
		freelocale(settings->printer.locale);
}

static struct error *parse_interval(void *value, const char *text)
{
	u64 *interval = value;

	TRY(parse_duration(text, NSEC_PER_MSEC, interval));
	return *interval && *interval < NSEC_PER_MSEC ? error_new("the least is 1 ms") : NULL;
}

static struct error *parse_options(struct stat_settings *settings, struct arguments *arguments)
{
	struct counting_options *counting = &settings->counting;
	struct count_printer *printer = &settings->printer;
	bool *by = settings->by;
	const struct option options[] = {
		OPTION_HEADING("Events"),
		OPTION_CALLBACK('e', "event", &settings->events, "events", option_parse_events,
				"count these; 'perf list' shows what there is"),
		OPTION_CALLBACK(0, "filter", &settings->events, "filter", option_parse_event_filter,
				"count only the hits of the last tracepoint that pass this"),
		OPTION_COUNTER('d', "detailed", &settings->detail,
			       "add cache events; up to three times for more"),
		OPTION_FLAG('n', "null", &settings->no_events,
			    "count nothing, and only take the time"),
		OPTION_FLAG(0, "all-user", &settings->all_user, "count only in user space"),
		OPTION_FLAG(0, "all-kernel", &settings->all_kernel, "count only in the kernel"),
		OPTION_CALLBACK(0, "cputype", &settings->events, "kind", option_parse_core_type,
				"on a hybrid CPU, count only on 'core' or 'atom'"),
		OPTION_HEADING("Metrics"),
		OPTION_LIST('M', "metrics", &settings->metrics.names, "names",
			    "work out these metrics or groups; 'perf list metric' shows them"),
		OPTION_FLAG(0, "topdown", &settings->topdown, "show where the pipeline's slots go"),
		OPTION_U32(0, "td-level", &settings->metrics.topdown_level, "level",
			   "go down to this level of --topdown"),
		OPTION_FLAG(0, "metric-only", &printer->figures_only,
			    "print the metrics as columns, with no counts",
			    .given = &settings->figures_only_given),
		OPTION_FLAG(0, "metric-no-group", &settings->metrics.no_group,
			    "do not group a metric's events"),
		OPTION_HEADING("Target"),
		TARGET_OPTIONS(&settings->target),
		OPTION_STRING('u', "uid", &settings->target.user, "user",
			      "measure this user's running processes"),
		OPTION_LIST(0, "for-each-cgroup", &settings->each_cgroup, "names",
			    "count every event in each of these cgroups; they may be patterns"),
		OPTION_FLAG('i', "no-inherit", &settings->target.no_inherit,
			    "leave out new threads and children"),
		OPTION_HEADING("Running"),
		OPTION_U32('r', "repeat", &counting->repeat, "count",
			   "run this often, and give the mean and its deviation; 0 is for ever"),
		OPTION_CALLBACK('I', "interval-print", &counting->interval, "ms", parse_interval,
				"print the counts of each interval of this length"),
		SUPERVISOR_OPTIONS(&counting->supervisor),
		OPTION_FLAG('S', "sync", &counting->sync,
			    "write the file systems back before each run"),
		OPTION_HEADING("Rows"),
		OPTION_FLAG('A', "no-aggr", &by[AGGREGATE_BY_CPU], "give each CPU its own rows"),
		OPTION_FLAG(0, "per-core", &by[AGGREGATE_BY_CORE], "give each core its own rows"),
		OPTION_FLAG(0, "per-die", &by[AGGREGATE_BY_DIE], "give each die its own rows"),
		OPTION_FLAG(0, "per-socket", &by[AGGREGATE_BY_SOCKET],
			    "give each socket its own rows"),
		OPTION_FLAG(0, "per-node", &by[AGGREGATE_BY_NODE],
			    "give each NUMA node its own rows"),
		OPTION_FLAG(0, "per-thread", &by[AGGREGATE_BY_THREAD],
			    "give each thread its own rows"),
		OPTION_FLAG(0, "no-merge", &settings->no_merge,
			    "give each box of an uncore PMU its own rows"),
		OPTION_FLAG(0, "hybrid-merge", &settings->merge_cores,
			    "add up the kinds of core of a hybrid CPU"),
		OPTION_HEADING("Output"),
		OPTION_FLAG('l', "scale", &counting->counts.scale,
			    "estimate what multiplexed counters missed (the default)"),
		OPTION_FLAG('B', "big-num", &printer->group_digits,
			    "group thousands as the locale does (the default)",
			    .given = &settings->big_num_given),
		OPTION_STRING('x', "field-separator", &printer->separator, "separator",
			      "print fields parted by this"),
		OPTION_FLAG('j', "json-output", &printer->json, "print a JSON object on each line"),
		OPTION_STRING('o', "output", &settings->path, "file", "print to this file"),
		OPTION_FLAG(0, "append", &settings->append, "add to that file"),
		OPTION_INT(0, "log-fd", &settings->log_fd, "fd", "print to this descriptor",
			   .given = &settings->log_fd_given),
		OPTION_VERBOSE,
	};

	return options_parse(OPTION_TABLE("perf stat [options] [[--] command [argument...]]",
					  options, .stop_at_operand = true),
			     arguments);
}

static struct error *check_options(const struct stat_settings *settings, bool has_workload)
{
	const struct count_printer *printer = &settings->printer;

	if (settings->all_user && settings->all_kernel)
		return error_usage("choose --all-user or --all-kernel, not both");
	if (settings->no_events && (settings->events.count || settings->detail))
		return error_usage("-n counts nothing, and cannot go with -e or -d");
	if (settings->no_events &&
	    (settings->metrics.names.count || settings->topdown || printer->figures_only))
		return error_usage("-n counts nothing, and so has no metrics");
	if (settings->metrics.topdown_level && !settings->topdown)
		return error_usage("--td-level needs --topdown");
	if (settings->no_merge && settings->merge_cores)
		return error_usage("choose --no-merge or --hybrid-merge, not both");
	if (settings->each_cgroup.count &&
	    (settings->target.cgroups.count || target_names_tasks(&settings->target)))
		return error_usage("--for-each-cgroup cannot go with -G, -p, -t or -u");
	if (settings->counting.repeat != 1 && !has_workload)
		return error_usage("-r needs a command to repeat");
	if (printer->separator && printer->json)
		return error_usage("choose -x or -j, not both");
	if ((printer->separator || printer->json) && settings->big_num_given &&
	    printer->group_digits)
		return error_usage("-B is for text, and cannot go with -x or -j");
	if (settings->append && !settings->path && !settings->log_fd_given)
		return error_usage("--append needs a file to add to; name one with -o");
	if (printer->separator && !*printer->separator)
		return error_usage("-x needs a separator that is not empty");
	if (settings->path && settings->log_fd_given)
		return error_usage("choose -o or --log-fd, not both");
	return NULL;
}

static struct error *choose_aggregation(struct stat_settings *settings)
{
	struct count_options *counts = &settings->counting.counts;

	for (int mode = 0; mode < AGGREGATION_MODES; mode++) {
		if (settings->by[mode] && counts->aggregation)
			return error_usage("choose only one of -A and the --per options");
		if (settings->by[mode])
			counts->aggregation = mode;
	}
	if (aggregations[counts->aggregation].shows_cpus)
		cpu_sites_read(&counts->sites);
	return NULL;
}

static struct error *fit_target(struct target *target, enum aggregation_mode mode)
{
	const char *kind = aggregations[mode].kind;

	if (mode == AGGREGATE_BY_THREAD) {
		if (target_is_workload(target) || target->cgroups.count)
			return error_usage("--per-thread shows threads that run already, and needs "
					   "-p, -t, -u or -a, with no cgroup");
		target->all_threads = target_is_cpus(target);
		target->all_cpus = false;
	} else if (kind && !target->all_cpus && !target->cpus.count) {
		return mode == AGGREGATE_BY_CPU
			       ? error_usage("-A shows each CPU, and needs -a or -C")
			       : error_usage("--per-%s shows each %s, and needs -a or -C", kind,
					     kind);
	}
	return NULL;
}

static struct error *settle_metrics(struct stat_settings *settings)
{
	struct target *target = &settings->target;

	if (settings->topdown) {
		settings->metrics.topdown_level = MAX(settings->metrics.topdown_level, 1);
		settings->printer.figures_only |= !settings->figures_only_given;
	} else if (!settings->metrics.names.count) {
		return NULL;
	}
	if (target->cgroups.count > 1)
		return error_usage("-G cannot give events their own cgroups with metrics; use "
				   "--for-each-cgroup");
	settings->counting.counts.plan = &settings->plan;
	return metric_plan_make(&settings->plan, &settings->metrics, &settings->events, target);
}

static struct error *settle_events(struct stat_settings *settings, bool has_workload)
{
	struct count_options *counts = &settings->counting.counts;
	struct event_list *events = &settings->events;
	struct target *target = &settings->target;

	TRY(target_settle(target, has_workload));
	target->all_cpus |= settings->each_cgroup.count > 0;
	TRY(settle_metrics(settings));
	if (target_is_workload(target) && count_events_need_cpus(events))
		target->all_cpus = true;
	counts->has_default_events = !events->count && !settings->no_events;
	if (counts->has_default_events)
		TRY(count_events_add_defaults(events, target_is_cpus(target)));
	TRY(count_events_add_detail(events, settings->detail));
	count_events_prepare(events, settings->all_user	    ? USER_LEVEL
				     : settings->all_kernel ? KERNEL_LEVEL
							    : ALL_LEVELS);
	counts->model_events = events->count;
	if (settings->each_cgroup.count)
		TRY(count_in_each_cgroup(events, target, &settings->each_cgroup));
	if (settings->no_merge)
		events_name_boxes(events);
	if (settings->merge_cores)
		events_merge_cores(events);
	TRY(choose_aggregation(settings));
	return fit_target(target, counts->aggregation);
}

static struct error *open_output(const struct stat_settings *settings, int *fd)
{
	int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (settings->append ? O_APPEND : O_TRUNC);

	if (settings->path) {
		*fd = open(settings->path, flags, 0666);
		return *fd < 0 ? error_errno(errno, "cannot write '%s'", settings->path) : NULL;
	}
	flags = fcntl(settings->log_fd, F_GETFL);
	if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
		return error_new("descriptor %d is not open for writing", settings->log_fd);
	return NULL;
}

static void settle_printer(struct stat_settings *settings, struct output *out)
{
	struct count_printer *printer = &settings->printer;

	printer->out = out;
	printer->workload = settings->counting.supervisor.workload;
	printer->shows_deviation = settings->counting.repeat > 1 && !settings->counting.interval;
	printer->locale = newlocale(LC_NUMERIC_MASK, "", 0);
	if (printer->separator && !strcmp(printer->separator, "\\t"))
		printer->separator = "\t";
	if (settings->path && !printer->json)
		output_printf(out, "# started on %s\n", ctime(&(time_t){ time(NULL) }));
}

static struct error *show_interval(void *context, const struct count_table *table, u64 time)
{
	struct count_printer *printer = context;

	print_count_interval(printer, table, time);
	return output_flush(printer->out);
}

static struct error *show_totals(void *context, const struct count_table *table)
{
	struct count_printer *printer = context;

	print_count_totals(printer, table);
	return output_flush(printer->out);
}

static struct error *count_and_print(struct stat_settings *settings, struct invocation *call)
{
	struct count_consumer consumer = { show_interval, show_totals, &settings->printer };
	struct counting_outcome outcome = { 0 };
	AUTO_CLOSE int file = -1;

	TRY(open_output(settings, &file));

	AUTO(output_release) struct output out = output_to_fd(file < 0 ? settings->log_fd : file);

	/* A bad setting was reported when stdout got its colours. */
	error_free(choose_colors(&out, call->config));
	settle_printer(settings, &out);
	TRY(counting_run(&settings->counting, &settings->target, &consumer, &outcome));
	call->exit_status = outcome.exit_status;
	call->exit_signal = outcome.interruption;
	return NULL;
}

static struct error *run(struct invocation *call)
{
	AUTO(settings_release)
	struct stat_settings settings = {
		.target.events = &settings.events,
		.counting = { .repeat = 1, .counts.scale = true },
		.printer.group_digits = true,
		.log_fd = STDERR_FILENO,
	};

	TRY(config_apply_bool(call->config, "stat.big-num", &settings.printer.group_digits));
	TRY(parse_options(&settings, &call->arguments));
	if (settings.path && !strcmp(settings.path, "-"))
		settings.path = NULL;
	settings.counting.supervisor.workload = call->arguments.words;
	TRY(check_options(&settings, call->arguments.count));
	TRY(settle_events(&settings, call->arguments.count));
	return count_and_print(&settings, call);
}

const struct command stat_command = {
	.name = "stat",
	.summary = "Count events while a command runs",
	.run = run,
};
