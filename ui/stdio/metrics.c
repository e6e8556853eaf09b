#include "ui/stdio/metrics.h"

#include "util/base/escape.h"

static void print_metric(struct output *out, const struct vendor_metric *metric,
			 struct catalog_style style)
{
	const char *description =
		(style.long_descriptions ? metric->long_description : NULL) ?: metric->description;

	output_string(out, "  ");
	escape_terminal(out, metric->name);
	if (metric->pmu) {
		output_string(out, " [");
		escape_terminal(out, metric->pmu);
		output_char(out, ']');
	}
	output_char(out, '\n');
	if (style.topics && description)
		catalog_print_wrapped(out, description);
	if (style.encodings)
		catalog_print_wrapped(out, metric->expression);
}

static void print_group(struct output *out, const struct metric_listing *listing, const char *name,
			struct catalog_style style)
{
	escape_terminal(out, name);
	output_string(out, listing->shows_metrics ? ":\n" : "\n");
	vector_for_each (group, &listing->library.tables->metric_groups)
		if (style.descriptions && group->description && !strcmp(group->name, name))
			catalog_print_wrapped(out, group->description);
	vector_for_each (metric, &listing->library.metrics)
		if (listing->shows_metrics && metric_groups_hold(metric->groups, name))
			print_metric(out, metric, style);
}

void metric_listing_print(struct output *out, const struct metric_listing *listing,
			  struct catalog_style style)
{
	bool has_heading = false;

	if (listing->shows_groups) {
		output_string(out, "\nMetric Groups:\n\n");
		vector_for_each (group, &listing->groups)
			print_group(out, listing, *group, style);
	}
	vector_for_each (metric, &listing->library.metrics) {
		if (!listing->shows_metrics || (listing->shows_groups && metric->groups))
			continue;
		output_string(out, has_heading ? "" : "\nMetrics:\n\n");
		has_heading = true;
		print_metric(out, metric, style);
	}
}

void metric_listing_print_json(struct output *out, const struct metric_listing *listing)
{
	output_char(out, '[');
	vector_for_each (metric, &listing->library.metrics) {
		output_printf(out, "%s\n{\n\t\"MetricName\": ",
			      metric == listing->library.metrics.items ? "" : ",");
		escape_json(out, metric->name);
		catalog_print_member(out, "MetricGroup", metric->groups);
		catalog_print_member(out, "MetricExpr", metric->expression);
		catalog_print_member(out, "ScaleUnit", metric->scale_unit);
		catalog_print_member(out, "Unit", metric->pmu);
		catalog_print_member(out, "BriefDescription", metric->description);
		catalog_print_member(out, "PublicDescription", metric->long_description);
		output_string(out, "\n}");
	}
	output_string(out, "\n]\n");
}

static void print_name(struct output *out, const char *name)
{
	escape_terminal(out, name);
	output_char(out, ' ');
}

void metric_listing_print_names(struct output *out, const struct metric_listing *listing)
{
	const struct vendor_metric *first = listing->library.metrics.items;

	vector_for_each (group, &listing->groups)
		if (listing->shows_groups)
			print_name(out, *group);
	vector_for_each (metric, &listing->library.metrics)
		if (listing->shows_metrics &&
		    (metric == first || strcmp(metric[-1].name, metric->name) != 0))
			print_name(out, metric->name);
	output_char(out, '\n');
}
