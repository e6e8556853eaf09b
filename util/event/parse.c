#include "util/event/parse.h"

#include "util/event/generic.h"

struct error *event_list_parse(struct event_list *list, const char *text)
{
	AUTO(string_list_release) struct string_list names = { 0 };

	string_list_split(&names, text, ",");
	vector_for_each (name, &names) {
		const struct generic_event *generic = generic_event_find(*name);
		struct event_attr attr = { .size = sizeof(attr), .exclude_guest = 1 };

		if (generic) {
			attr.type = generic->type;
			attr.config = generic->config;
		} else if (cache_event_parse(*name, &attr.config)) {
			attr.type = PERF_TYPE_HW_CACHE;
		} else {
			return error_usage("unknown event '%s'", *name);
		}
		event_list_add(list, *name, &attr)->tool = generic ? generic->tool : TOOL_NONE;
	}
	return NULL;
}

struct error *option_parse_events(void *value, const char *text)
{
	return event_list_parse(value, text);
}

struct error *option_parse_event_filter(void *value, const char *text)
{
	return error_usage("--filter must follow an -e that names a tracepoint");
}
