/*
 * A site is a frame as a reader thinks of it: a function, or a bare address where there is no name.
 * Each frame is looked up once, and the many frames of one function become one site.
 */
#pragma once

#include "util/machine/selection.h"

typedef u32 site_id;

struct site {
	struct object *object;
	const struct symbol *symbol;
	/* Only where there is no symbol. */
	u64 position;
	/* PERF_RECORD_MISC_KERNEL, _USER and so on. */
	u32 cpu_mode;
	/* Whether it passes the filter on objects and symbols. */
	u32 selected;
};

struct site_table {
	struct selection *selection;
	struct intern_table sites;
	/* By frame: its site's id plus one, or 0 until it is asked for. */
	u32_vector frame_sites;
};

site_id site_table_resolve(struct site_table *table, frame_id frame);
void site_table_release(struct site_table *table);

static inline const struct site *site_at(const struct site_table *table, site_id id)
{
	return (const struct site *)intern_keys(&table->sites) + id;
}

static inline u32 site_count(const struct site_table *table)
{
	return intern_count(&table->sites);
}

/* The function's name, not escaped; NULL if it has none. */
const char *site_name(const struct site *site);
/* By name, with nameless sites last and by address. */
int site_compare(const struct site *a, const struct site *b);
