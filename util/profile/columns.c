#include "util/profile/columns.h"

#include "util/base/suggest.h"

static const struct metric metrics[] = {
	{ "overhead", "Overhead", FIGURE_SELF, true },
	{ "overhead_children", "Children", FIGURE_CHILDREN, true },
	{ "overhead_sys", "sys", FIGURE_KERNEL, true },
	{ "overhead_us", "usr", FIGURE_USER, true },
	{ "overhead_guest_sys", "guest sys", FIGURE_GUEST_KERNEL, true },
	{ "overhead_guest_us", "guest usr", FIGURE_GUEST_USER, true },
	{ "sample", "Samples", FIGURE_SAMPLES, false },
	{ "period", "Period", FIGURE_SELF, false },
};

static void list_all(column_vector *all)
{
	static const struct sort_key *const tables[] = { sort_keys, branch_sort_keys };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct sort_key *key = tables[i]; key->name; key++)
			vector_push(all, (struct column){ .key = key });
	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++)
		vector_push(all, (struct column){ .metric = &metrics[i] });
}

static struct error *refuse_name(const column_vector *all, const char *name)
{
	AUTO(output_release) struct output known = { 0 };
	struct suggestion suggestion = { .typed = name };

	vector_for_each (column, all) {
		output_printf(&known, "%s%s", known.size ? ", " : "", column_name(*column));
		suggestion_offer(&suggestion, column_name(*column));
	}
	if (suggestion.best)
		return suggestion_advise(&suggestion, error_usage("unknown sort key '%s'", name));
	return error_usage("unknown sort key '%s'; the keys are %s", name, output_text(&known));
}

static bool contains(const column_vector *list, const char *name)
{
	vector_for_each (column, list)
		if (!strcmp(column_name(*column), name))
			return true;
	return false;
}

static void add_missing(column_vector *list, const column_vector *more)
{
	vector_for_each (column, more)
		if (!contains(list, column_name(*column)))
			vector_push(list, *column);
}

/* As upstream, a name may be cut short, and then means the first that it fits. */
static struct error *add_column(column_vector *list, const char *name)
{
	AUTO_VECTOR column_vector all = { 0 };

	list_all(&all);
	vector_for_each (column, &all) {
		if (!strncasecmp(column_name(*column), name, strlen(name))) {
			add_missing(list, &(column_vector){ column, 1, 1 });
			return NULL;
		}
	}
	return refuse_name(&all, name);
}

static struct error *add_named(column_vector *list, const char *names)
{
	AUTO(string_list_release) struct string_list words = { 0 };

	string_list_split(&words, names ? names : "", "+, ");
	vector_for_each (word, &words)
		TRY(add_column(list, *word));
	return NULL;
}

static bool replaces_default(const char *names)
{
	return names && *names != '+';
}

static struct error *choose_order(column_vector *order, const struct column_options *options)
{
	AUTO_VECTOR column_vector keys = { 0 };
	bool own_fields = replaces_default(options->fields);

	if (options->sort ? !replaces_default(options->sort) : !own_fields)
		TRY(add_named(&keys, options->default_sort));
	TRY(add_named(&keys, options->sort));
	if (!own_fields && options->children && !contains(&keys, "overhead_children"))
		TRY(add_named(order, "overhead_children"));
	if (!own_fields && !contains(&keys, "overhead"))
		TRY(add_named(order, "overhead"));
	add_missing(order, &keys);
	return NULL;
}

static struct error *choose_shown(column_vector *shown, const struct column_options *options)
{
	if (!replaces_default(options->fields)) {
		TRY(add_named(shown,
			      options->children ? "overhead_children,overhead" : "overhead"));
		TRY(add_named(shown, options->show_cpu_modes ? "overhead_sys,overhead_us" : ""));
		TRY(add_named(shown, options->show_samples ? "sample" : ""));
		TRY(add_named(shown, options->show_period ? "period" : ""));
	}
	return add_named(shown, options->fields);
}

struct error *columns_init(struct columns *columns, const struct column_options *options)
{
	*columns = (struct columns){ 0 };
	TRY(choose_order(&columns->order, options));
	TRY(choose_shown(&columns->shown, options));
	add_missing(&columns->shown, &columns->order);
	TRY(add_named(&columns->shown, options->extra_key));
	add_missing(&columns->order, &columns->shown);
	return columns->shown.count ? NULL : error_usage("--fields names no column");
}

void columns_release(struct columns *columns)
{
	vector_release(&columns->shown);
	vector_release(&columns->order);
}

u32 columns_traits(const struct columns *columns)
{
	u32 traits = 0;

	vector_for_each (column, &columns->shown) {
		if (column->key)
			traits |= column->key->traits;
		else if (column->metric->figure == FIGURE_CHILDREN)
			traits |= TRAIT_STACK;
	}
	return traits;
}

bool columns_have(const struct columns *columns, const char *name)
{
	return contains(&columns->shown, name);
}

const char *column_heading(const struct columns *columns, struct column column)
{
	if (column.key)
		return column.key->heading;
	if (!strcmp(column.metric->name, "overhead") && columns_have(columns, "overhead_children"))
		return "Self";
	return column.metric->heading;
}
