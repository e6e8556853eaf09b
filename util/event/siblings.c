#include "util/event/siblings.h"

#include "util/event/pmu.h"

/* "cycles:u" for "cpu_atom/cycles/u" or "cpu_atom/cycles:u/"; NULL if it names no kind of core. */
static char *typed_name(const char *name)
{
	const char *first = strchr(name, '/'), *last = strrchr(name, '/');

	if (!text_after(name, "cpu_") || first == last)
		return NULL;

	AUTO_FREE char *terms = xstrndup(first + 1, last - first - 1);
	int length = strcspn(terms, ",");

	if (memchr(terms, '=', length))
		return xasprintf("cpu%s", first);
	if (terms[length])
		return xasprintf("%.*s/%s%s", length, terms, terms + length + 1, last);
	return xasprintf("%s%s%s", terms, last[1] ? ":" : "", last + 1);
}

static void merge_later_twins(const struct event_list *events, struct event *event)
{
	AUTO(string_list_release) struct string_list taken = { 0 };
	AUTO_FREE char *name = typed_name(event->name);

	string_list_add(&taken, event->name);
	for (size_t i = event->index + 1; name && i < events->count; i++) {
		struct event *twin = events->items[i];
		AUTO_FREE char *other = typed_name(twin->name);

		if (!other || strcmp(name, other) || string_list_contains(&taken, twin->name))
			continue;
		string_list_add(&taken, twin->name);
		twin->merged_into = event;
		event_rename(twin, name);
		event_rename(event, name);
	}
}

void events_merge_cores(const struct event_list *events)
{
	vector_for_each (event, events)
		merge_later_twins(events, *event);
}

static bool has_other_boxes(const struct event_list *events, const struct event *event)
{
	vector_for_each (other, events)
		if (event->pmu && (*other)->pmu && strcmp(event->pmu, (*other)->pmu) &&
		    !strcmp(event->name, (*other)->name))
			return true;
	return false;
}

void events_name_boxes(const struct event_list *events)
{
	AUTO_VECTOR VECTOR(struct event *) boxes = { 0 };

	vector_for_each (event, events)
		if (has_other_boxes(events, *event))
			vector_push(&boxes, *event);
	vector_for_each (box, &boxes) {
		const char *terms = strchr((*box)->name, '/');
		AUTO_FREE char *name = terms ? xasprintf("%s%s", (*box)->pmu, terms)
					     : xasprintf("%s [%s]", (*box)->name, (*box)->pmu);

		event_rename(*box, name);
	}
}

bool event_is_uncore(const struct event *event)
{
	AUTO(pmu_list_release) struct pmu_list pmus = { 0 };

	if (event->cpus.count)
		pmu_list_read(&pmus);
	vector_for_each (pmu, &pmus)
		if (!strcmp(pmu->name, event->pmu))
			return !pmu->is_core;
	return false;
}

/* Unless the user chose, guests are left out where the PMU can, which differs between events. */
bool events_have_same_modifiers(const struct event *a, const struct event *b)
{
	const struct event_attr levels = { .exclude_user = 1,
					   .exclude_kernel = 1,
					   .exclude_hv = 1,
					   .exclude_idle = 1,
					   .exclude_host = 1 };

	return !((a->attr.flags ^ b->attr.flags) & levels.flags) &&
	       (a->attr.exclude_guest == b->attr.exclude_guest ||
		!(a->asked.guest || b->asked.guest));
}

bool events_differ_in_core(const struct event *a, const struct event *b)
{
	/* The high half of a generic event's config names the kind of core. */
	return a->pmu && b->pmu && strcmp(a->pmu, b->pmu) && a->attr.type == b->attr.type &&
	       (u32)a->attr.config == (u32)b->attr.config;
}

struct error *option_parse_core_type(void *value, const char *text)
{
	AUTO(pmu_list_release) struct pmu_list cores = { 0 };
	struct event_list *events = value;
	const char *kind = text_after(text, "cpu_") ?: text;

	if (events->count)
		return error_usage("it holds for the events after it; put it before -e");
	pmu_list_read_hybrid(&cores);
	for (size_t i = 0; i < HYBRID_PMU_COUNT; i++)
		vector_for_each (core, &cores)
			if (!strcmp(core->name, hybrid_pmu_names[i]) &&
			    !strcmp(text_after(hybrid_pmu_names[i], "cpu_"), kind))
				events->only_core = hybrid_pmu_names[i];
	if (events->only_core)
		return NULL;
	if (!cores.count)
		return error_usage("this machine has only one kind of core");
	return error_usage("this machine has no such kind of core; try 'core' or 'atom'");
}
