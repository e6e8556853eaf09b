#include "ui/stdio/histogram.h"

#include "ui/stdio/call-graph.h"
#include "util/base/escape.h"

#define SHARE_WIDTH 8
#define COUNT_WIDTH 12
#define GAP "  "

struct table_column {
	struct column column;
	/* Among the histogram's shown columns. */
	size_t index;
	const char *heading;
	int width;
};

struct table {
	struct output *out;
	const struct histogram *histogram;
	const struct table_style *style;
	VECTOR(struct table_column) columns;
	struct output cell;
};

static void table_release(struct table *table)
{
	vector_release(&table->columns);
	output_release(&table->cell);
}

/* Leaves a label in `table->cell`, safe to print. */
static void render_label(struct table *table, const char *label)
{
	const char *separator = table->style->separator;

	output_clear(&table->cell);
	escape_terminal(&table->cell, label);
	for (size_t i = 0; separator && i < table->cell.size; i++)
		if (table->cell.bytes[i] == *separator)
			table->cell.bytes[i] = '.';
}

static int natural_width(struct table *table, const struct table_column *column)
{
	const struct histogram *histogram = table->histogram;
	const struct metric *metric = column->column.metric;
	size_t width = strlen(column->heading);

	if (metric) {
		size_t figure = metric->is_share ? SHARE_WIDTH : COUNT_WIDTH;

		return MAX(width, figure * histogram->event_count);
	}
	vector_for_each (row, &histogram->rows) {
		render_label(table, row->labels[column->index]);
		width = MAX(width, table->cell.size);
	}
	return MAX((int)width, column->column.key->width);
}

static const char *heading_of(const struct columns *columns, struct column column)
{
	if (column.key)
		return column.key->heading;
	if (!strcmp(column.metric->name, "overhead") && columns_have(columns, "overhead_children"))
		return "Self";
	return column.metric->heading;
}

static void lay_out(struct table *table)
{
	const struct columns *columns = table->histogram->options->columns;
	const u32_vector *widths = &table->style->widths;

	for (size_t i = 0; i < columns->shown.count; i++) {
		struct table_column column = { .column = columns->shown.items[i], .index = i };

		if (string_list_contains(&table->style->omitted_keys, column_name(column.column)))
			continue;
		column.heading = heading_of(columns, column.column);
		column.width = i < widths->count && widths->items[i]
				       ? (int)widths->items[i]
				       : natural_width(table, &column);
		vector_push(&table->columns, column);
	}
}

static void print_gap(struct table *table, const struct table_column *column)
{
	if (column != table->columns.items)
		output_string(table->out, table->style->separator ? table->style->separator : GAP);
}

static void print_headings(struct table *table)
{
	struct output *out = table->out;

	output_string(out, "# ");
	vector_for_each (column, &table->columns) {
		print_gap(table, column);
		if (column->column.key)
			output_printf(out, "%-*.*s", column->width, column->width, column->heading);
		else
			output_padded(out, column->heading, column->width);
	}
	output_char(out, '\n');
	if (table->style->separator)
		return;
	output_string(out, "# ");
	vector_for_each (column, &table->columns) {
		print_gap(table, column);
		output_repeat(out, '.', column->width);
	}
	output_string(out, "\n#\n");
}

/* Returns the width that it took. */
static int print_figures(struct table *table, const struct table_column *column,
			 const struct row *row)
{
	const struct histogram *histogram = table->histogram;
	const struct metric *metric = column->column.metric;
	int each = table->style->separator ? 0 : column->width / (int)histogram->event_count - 1;
	int taken = 0;

	for (size_t member = 0; member < histogram->event_count; member++) {
		u64 figure = row->figures[member][metric->figure];
		double percent = percent_of(figure, histogram->totals[member].period);

		output_clear(&table->cell);
		if (metric->is_share) {
			output_printf(&table->cell, " %*.2f%%", MAX(each - 1, 0), percent);
			percent_color(table->out, percent);
		} else {
			output_printf(&table->cell, " %*llu", each, figure);
		}
		output_bytes(table->out, table->cell.bytes, table->cell.size);
		if (metric->is_share)
			output_color(table->out, COLOR_NONE);
		taken += table->cell.size;
	}
	return taken;
}

static int print_label(struct table *table, const struct table_column *column,
		       const struct row *row)
{
	render_label(table, row->labels[column->index]);

	int length = MIN((int)table->cell.size, column->width);

	output_bytes(table->out, table->cell.bytes, length);
	if (column->column.key->ragged && column == vector_last(&table->columns))
		return column->width;
	return length;
}

static void print_row(struct table *table, const struct row *row)
{
	if (!table->style->separator)
		output_string(table->out, GAP);
	vector_for_each (column, &table->columns) {
		print_gap(table, column);

		int taken = column->column.key ? print_label(table, column, row)
					       : print_figures(table, column, row);

		output_repeat(table->out, ' ', column->width - taken);
	}
	output_char(table->out, '\n');
}

void histogram_print(struct output *out, const struct histogram *histogram,
		     const struct table_style *style)
{
	AUTO(table_release)
	struct table table = { .out = out, .histogram = histogram, .style = style };
	AUTO(call_graph_printer_release)
	struct call_graph_printer graphs = {
		.out = out,
		.style = &style->call_graph,
		.separator = style->separator,
		.tree.histogram = histogram,
	};

	lay_out(&table);
	if (!style->no_headings)
		print_headings(&table);
	vector_for_each (row, &histogram->rows) {
		if (percent_of(row_weight(row), histogram->totals[0].period) < style->percent_limit)
			continue;
		print_row(&table, row);
		call_graph_print(&graphs, row);
	}
}
