#include "pmu-events/vendor.h"

#include "pmu-events/cpuid.h"
#include "pmu-events/pfm.h"
#include "util/base/intern.h"
#include "util/base/message.h"

/* All that is known of one CPUID. */
struct vendor_model {
	char *cpuid;
	struct vendor_tables tables;
	bool has_read_library;
	/* Their strings are kept with those of the tables. */
	vendor_event_vector library_events;
};

static struct vendor_model *model_named(struct vendor *vendor, const char *cpuid)
{
	vector_for_each (known, &vendor->models) {
		if (!strcmp((*known)->cpuid, cpuid))
			return *known;
	}

	struct vendor_model *model = NEW(struct vendor_model);

	model->cpuid = xstrdup(cpuid);
	vendor_tables_read(&model->tables, cpuid, &vendor->problems);
	vector_push(&vendor->models, model);
	return model;
}

static struct vendor_model *model_of(struct vendor *vendor, int cpu)
{
	struct vendor_model **slot = vector_slot(&vendor->model_of_cpu, cpu);

	if (!*slot) {
		AUTO_FREE char *cpuid = cpuid_read(cpu);

		*slot = model_named(vendor, cpuid);
	}
	return *slot;
}

static const vendor_event_vector *library_events(struct vendor *vendor, struct vendor_model *model)
{
	if (!model->has_read_library) {
		OWNED(error) error = pfm_read_events(model->cpuid, &model->library_events,
						     &model->tables.strings);

		if (error)
			string_list_add(&vendor->problems, error->message);
		model->has_read_library = true;
	}
	return &model->library_events;
}

const char *vendor_cpuid(struct vendor *vendor, int cpu)
{
	return model_of(vendor, cpu)->cpuid;
}

const struct vendor_tables *vendor_tables(struct vendor *vendor, int cpu)
{
	return &model_of(vendor, cpu)->tables;
}

static bool add_named(const vendor_event_vector *events, const char *name, vendor_matches *matches)
{
	size_t before = matches->count;

	vector_for_each (event, events) {
		if (!strcasecmp(event->name, name))
			vector_push(matches, event);
	}
	return matches->count > before;
}

void vendor_find(struct vendor *vendor, int cpu, const char *name, vendor_matches *matches)
{
	struct vendor_model *model = model_of(vendor, cpu);

	if (!add_named(&model->tables.events, name, matches))
		add_named(library_events(vendor, model), name, matches);
}

void vendor_list(struct vendor *vendor, int cpu, vendor_matches *matches)
{
	AUTO(string_pool_release) struct string_pool taken = { 0 };
	struct vendor_model *model = model_of(vendor, cpu);
	const vendor_event_vector *others = library_events(vendor, model);

	vector_for_each (event, &model->tables.events) {
		string_pool_intern(&taken, event->name);
		vector_push(matches, event);
	}
	vector_for_each (event, others) {
		if (string_pool_find(&taken, event->name) == ID_NONE)
			vector_push(matches, event);
	}
}

void vendor_warn(struct vendor *vendor)
{
	while (vendor->problems_told < vendor->problems.count)
		message_warning("vendor events are left out: %s",
				vendor->problems.items[vendor->problems_told++]);
}

void vendor_release(struct vendor *vendor)
{
	vector_for_each (model, &vendor->models) {
		free((*model)->cpuid);
		vendor_tables_release(&(*model)->tables);
		vector_release(&(*model)->library_events);
		free(*model);
	}
	vector_release(&vendor->models);
	vector_release(&vendor->model_of_cpu);
	string_list_release(&vendor->problems);
}
