#include "util/profile/sites.h"

static site_id intern_site(struct site_table *table, frame_id id)
{
	struct frame frame = frame_at(machine_stacks(table->selection->machine), id);
	const struct symbol *symbol = frame_symbol(&frame);
	struct site site = {
		.object = frame.object,
		.symbol = symbol,
		.position = symbol ? 0 : frame.position,
		.cpu_mode = frame.cpu_mode,
		.selected = selection_has_frame(table->selection, id),
	};

	return intern(&table->sites, &site, sizeof(site));
}

site_id site_table_resolve(struct site_table *table, frame_id frame)
{
	u32 *known = vector_slot(&table->frame_sites, frame);

	if (!*known)
		*known = intern_site(table, frame) + 1;
	return *known - 1;
}

void site_table_release(struct site_table *table)
{
	intern_table_release(&table->sites);
	vector_release(&table->frame_sites);
}

const char *site_name(const struct site *site)
{
	return site->symbol ? symbol_name(site->object, site->symbol) : NULL;
}

int site_compare(const struct site *a, const struct site *b)
{
	if (a->symbol && b->symbol)
		return strcmp(site_name(a), site_name(b));
	if (a->symbol || b->symbol)
		return a->symbol ? -1 : 1;
	return COMPARE(a->position, b->position);
}
