/* The call chains under a row of a report, as text. */
#pragma once

#include "util/profile/call-graph-style.h"
#include "util/profile/call-tree.h"

#define HOT_PERCENT 5.0
#define WARM_PERCENT 0.5

/* Start it with the first four fields; it then serves every row of the tree's histogram. */
struct call_graph_printer {
	struct output *out;
	const struct call_graph_style *style;
	/* Parts the names of a folded chain; NULL is a semicolon. */
	const char *separator;
	struct call_tree tree;
	/* What stands to the left of the level being printed. */
	struct output margin;
	struct output label;
};

void call_graph_print(struct call_graph_printer *printer, const struct row *row);
void call_graph_printer_release(struct call_graph_printer *printer);

/* In colour, it is red when hot and green when warm. */
void percent_print(struct output *out, double percent, int width);
