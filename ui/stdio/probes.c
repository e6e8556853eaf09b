#include "ui/stdio/probes.h"

#include "util/base/escape.h"

#define EVENT_WIDTH 20
#define NUMBER_WIDTH 7

PRINTF_LIKE(2, 3) static void print_line(struct output *out, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *line = xvasprintf(format, arguments);

	va_end(arguments);
	escape_terminal_lines(out, line);
	output_char(out, '\n');
}

static void print_probe(struct output *out, const struct probe *probe)
{
	AUTO(string_list_release) struct string_list fields = { 0 };
	AUTO(output_release) struct output names = { 0 };
	AUTO_FREE char *event = xasprintf("%s:%s", probe->group, probe->name);

	string_list_split(&fields, probe->fields, " ");
	vector_for_each (field, &fields)
		output_printf(&names, " %.*s", (int)strcspn(*field, "="), *field);
	print_line(out, "  %-*s (on %s%s%s)", EVENT_WIDTH, event, probe->description,
		   fields.count ? " with" : "", output_text(&names));
}

void probes_print(struct output *out, const struct probes *probes)
{
	vector_for_each (probe, probes)
		if (!probe->is_left_out)
			print_probe(out, probe);
}

void probes_print_added(struct output *out, const struct probes *probes)
{
	const struct probe *last = vector_last(probes);

	while (last->is_left_out)
		last--;
	print_line(out, "Added new event%s:", probes->count > 1 ? "s" : "");
	probes_print(out, probes);
	print_line(out, "\nYou can now use it in all perf tools, such as:\n");
	print_line(out, "\tperf record -e %s:%s -aR sleep 1\n", last->group, last->name);
}

void probes_print_definitions(struct output *out, const struct probes *probes)
{
	vector_for_each (probe, probes) {
		AUTO_FREE char *definition = probe_definition(probe);

		print_line(out, "%s", definition);
	}
}

void probe_print_removed(struct output *out, const struct probe *probe)
{
	print_line(out, "Removed event: %s:%s", probe->group, probe->name);
}

void probe_functions_print(struct output *out, const struct string_list *names)
{
	vector_for_each (name, names)
		print_line(out, "%s", *name);
}

void probe_listing_print(struct output *out, const struct probe_listing *listing)
{
	const struct probe_lines *lines = &listing->lines;

	print_line(out, "<%s%s%s:%u>", lines->function ?: "", lines->function ? "@" : "",
		   listing->text->path, listing->first - lines->origin);
	for (u32 number = listing->first; number <= listing->last; number++) {
		if (number < lines->has_code.count && lines->has_code.items[number])
			output_unsigned(out, number - lines->origin, NUMBER_WIDTH);
		else
			output_repeat(out, ' ', NUMBER_WIDTH);
		print_line(out, "  %s", listing->text->lines.items[number - 1]);
	}
}

void probe_scopes_print(struct output *out, const char *place, const struct probe_scopes *scopes)
{
	print_line(out, "Available variables at %s", place);
	vector_for_each (scope, scopes) {
		print_line(out, "\t@<%s+%llu>", scope->function, scope->offset);
		vector_for_each (variable, &scope->variables)
			print_line(out, "\t\t%s", *variable);
		if (!scope->variables.count)
			print_line(out, "\t\t(No matched variables)");
	}
}
