#include "util/profile/outline.h"

/* One row's tree, being turned into lines. */
struct unfolding {
	struct outline *outline;
	const struct row *row;
	struct call_tree tree;
};

static u64 mix_text(u64 key, const char *text)
{
	return hash_mix(key, hash_bytes(key, text, strlen(text)));
}

u64 row_key(const struct histogram *histogram, const struct row *row)
{
	u64 key = 1;

	for (size_t i = 0; i < histogram->options->columns->shown.count; i++)
		if (row->labels[i])
			key = mix_text(key, row->labels[i]);
	return key;
}

u64 site_key(const struct site *site)
{
	const char *name = site_name(site);

	return name ? mix_text(1, name) : hash_mix(1, site->position);
}

static void forget_lines(struct outline *outline)
{
	outline->lines.count = 0;
	outline->next_row = 0;
}

void outline_reset(struct outline *outline, const struct histogram *histogram,
		   const struct call_graph_style *style, double percent_limit)
{
	outline->histogram = histogram;
	outline->style = style;
	outline->percent_limit = percent_limit;
	forget_lines(outline);
}

void outline_release(struct outline *outline)
{
	vector_release(&outline->lines);
	intern_table_release(&outline->chosen_keys);
	vector_release(&outline->choices);
}

/* `otherwise` holds if the user has not chosen. */
static enum fold choice_for(const struct outline *outline, u64 key, enum fold otherwise)
{
	u32 id = intern_find(&outline->chosen_keys, &key, sizeof(key));

	return id == ID_NONE ? otherwise : outline->choices.items[id];
}

static enum fold shown_as(enum fold choice)
{
	return choice == FOLD_CLOSED ? FOLD_CLOSED : FOLD_OPEN;
}

/* What the shares of a node's children are of. */
static u64 whole_for(const struct unfolding *unfolding, const struct call_node *node)
{
	const struct outline *outline = unfolding->outline;

	return outline->style->form == GRAPH_FRACTAL ? node->total.period
						     : histogram_weight(outline->histogram);
}

/* A row that is itself below the threshold shows all its chains, since the user asked for them. */
static u64 least_shown(const struct unfolding *unfolding, const struct call_node *node)
{
	u64 least = whole_for(unfolding, node) * (unfolding->outline->style->threshold / 100);

	return least > row_weight(unfolding->row) ? 0 : least;
}

static u32 count_shown(struct unfolding *unfolding, struct call_node *node)
{
	u32 count = 0;

	if (node->total.period - node->own.period < least_shown(unfolding, node))
		return 0;
	call_tree_expand(&unfolding->tree, node);
	while (count < node->child_count &&
	       node->children[count].total.period >= least_shown(unfolding, node))
		count++;
	return count;
}

static void add_children(struct unfolding *unfolding, struct call_node *node,
			 const struct outline_line *parent, enum fold parents_choice);

static void add_branch(struct unfolding *unfolding, struct call_node *node,
		       struct outline_line line, enum fold otherwise)
{
	struct outline *outline = unfolding->outline;
	const struct site_table *sites = &outline->histogram->paths->sites;

	line.site = call_node_site(&unfolding->tree, node, 0);
	line.key = hash_mix(line.key, site_key(site_at(sites, line.site)));
	line.tally = node->total;

	enum fold choice = choice_for(outline, line.key, otherwise);

	line.fold = node->length > 1 || count_shown(unfolding, node) ? shown_as(choice) : FOLD_NONE;
	vector_push(&outline->lines, line);
	if (line.fold != FOLD_OPEN)
		return;
	line.fold = FOLD_NONE;
	line.starts_branch = false;
	for (u32 step = 1; step < node->length; step++) {
		line.site = call_node_site(&unfolding->tree, node, step);
		line.key = hash_mix(line.key, site_key(site_at(sites, line.site)));
		vector_push(&outline->lines, line);
	}
	add_children(unfolding, node, &line, choice);
}

static void add_children(struct unfolding *unfolding, struct call_node *node,
			 const struct outline_line *parent, enum fold parents_choice)
{
	u32 shown = count_shown(unfolding, node);
	struct outline_line line = {
		.key = parent->key,
		.row = unfolding->row,
		.depth = parent->depth + 1,
		.starts_branch = true,
		.whole = whole_for(unfolding, node),
	};
	/* A row that opened only to show one folded line would have told nothing. */
	enum fold otherwise = parents_choice == FOLD_ALL_OPEN ? FOLD_ALL_OPEN
			      : shown == 1 && !parent->depth  ? FOLD_OPEN
							      : FOLD_CLOSED;

	for (u32 i = 0; i < shown; i++)
		add_branch(unfolding, &node->children[i], line, otherwise);
}

static void add_row(struct outline *outline, const struct row *row)
{
	struct outline_line line = { .key = row_key(outline->histogram, row),
				     .row = row,
				     .site = row->facts.site };
	enum fold choice =
		choice_for(outline, line.key, outline->all_open ? FOLD_ALL_OPEN : FOLD_CLOSED);

	line.fold = row->chains.count ? shown_as(choice) : FOLD_NONE;
	vector_push(&outline->lines, line);
	if (line.fold != FOLD_OPEN)
		return;

	struct unfolding unfolding = { outline, row, { .histogram = outline->histogram } };
	struct call_node root = call_tree_plant(&unfolding.tree, row);

	add_children(&unfolding, &root, &line, choice);
	call_tree_release(&unfolding.tree);
}

void outline_reach(struct outline *outline, size_t index)
{
	const struct histogram *histogram = outline->histogram;

	while (histogram && outline->lines.count <= index &&
	       outline->next_row < histogram->rows.count) {
		const struct row *row = &histogram->rows.items[outline->next_row++];

		if (percent_of(row_weight(row), histogram_weight(histogram)) >=
		    outline->percent_limit)
			add_row(outline, row);
	}
}

size_t outline_find(struct outline *outline, u64 key, u64 row_key)
{
	size_t row_index = SIZE_MAX;

	for (size_t index = 0;; index++) {
		outline_reach(outline, index);
		if (index == outline->lines.count)
			return row_index;

		const struct outline_line *line = &outline->lines.items[index];

		if (line->key == key)
			return index;
		if (!line->depth && row_index != SIZE_MAX)
			return row_index;
		if (line->key == row_key)
			row_index = index;
	}
}

void outline_fold(struct outline *outline, size_t index, enum fold choice)
{
	u64 key = outline->lines.items[index].key;

	*vector_slot(&outline->choices, intern(&outline->chosen_keys, &key, sizeof(key))) = choice;

	/* The rows above are as they were. */
	while (outline->lines.items[index].depth)
		index--;
	outline->next_row = outline->lines.items[index].row - outline->histogram->rows.items;
	outline->lines.count = index;
}

void outline_fold_all(struct outline *outline, bool open)
{
	intern_table_release(&outline->chosen_keys);
	outline->all_open = open;
	forget_lines(outline);
}
