#include "ui/stdio/catalog.h"

#include "util/base/escape.h"

#define NAME_WIDTH 50

static const char *const labels[] = {
	[CATALOG_HARDWARE] = "Hardware event",
	[CATALOG_SOFTWARE] = "Software event",
	[CATALOG_TOOL] = "Tool event",
	[CATALOG_CACHE] = "Hardware cache event",
	[CATALOG_PMU] = "Kernel PMU event",
	[CATALOG_RAW_SYNTAX] = "Raw hardware event descriptor",
	[CATALOG_BREAKPOINT_SYNTAX] = "Hardware breakpoint",
	[CATALOG_TRACEPOINT] = "Tracepoint event",
};

static void print_note(struct output *out, const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	output_printf(out, "       %s", before);
	escape_terminal(out, text);
	output_printf(out, "%s\n", after);
}

void catalog_print(struct output *out, const struct catalog *catalog, struct catalog_style style)
{
	if (style.titled)
		output_string(out, "\nList of pre-defined events (to be used in -e):\n\n");
	vector_for_each (entry, &catalog->entries) {
		if (style.titled && entry > catalog->entries.items && entry[-1].kind != entry->kind)
			output_char(out, '\n');
		output_string(out, "  ");
		escape_terminal_padded(out, entry->spellings ?: entry->name, -NAME_WIDTH);
		output_printf(out, " [%s]\n", labels[entry->kind]);
		if (style.descriptions)
			print_note(out, "[", entry->description, "]");
		if (style.encodings)
			print_note(out, "", entry->encoding, "");
	}
}

void catalog_print_names(struct output *out, const struct catalog *catalog)
{
	vector_for_each (entry, &catalog->entries) {
		if (entry->kind == CATALOG_RAW_SYNTAX || entry->kind == CATALOG_BREAKPOINT_SYNTAX)
			continue;
		escape_terminal(out, entry->name);
		output_char(out, ' ');
	}
	output_char(out, '\n');
}
