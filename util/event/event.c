#include "util/event/event.h"

struct event *event_list_add(struct event_list *list, const char *name,
			     const struct event_attr *attr)
{
	struct event *event = NEW(struct event);

	event->name = name ? xstrdup(name) : NULL;
	event->attr = *attr;
	event->leader = event;
	event->group_size = 1;
	event->scale = 1;
	event_list_adopt(list, event);
	return event;
}

void event_list_adopt(struct event_list *list, struct event *event)
{
	event->index = list->count;
	vector_push(list, event);
}

static void event_free(struct event *event)
{
	free(event->name);
	free(event->group_name);
	vector_release(&event->ids);
	free(event->pmu);
	id_set_release(&event->cpus);
	free(event->unit);
	free(event->filter);
	free(event->asked.call_graph);
	free(event->asked.branch_filter);
	free(event);
}

void event_list_release(struct event_list *list)
{
	vector_for_each (event, list)
		event_free(*event);
	vector_release(list);
}

void event_rename(struct event *event, const char *name)
{
	char *copy = xstrdup(name);

	free(event->name);
	event->name = copy;
}
