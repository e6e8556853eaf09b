/* How BPF shows among events: a file that -e names, and the event that carries its output. */
#pragma once

#include "util/event/event.h"

/* Whether all of an -e is the path of a .c or .o file. Vendors' event names may end so too. */
bool names_bpf_file(const char *text);
/* Whether some part of an -e looks like such a path. */
bool mentions_bpf_file(const char *text);

/* Its samples' raw bytes are what a BPF program wrote. */
static inline bool event_is_bpf_output(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       event->attr.config == PERF_COUNT_SW_BPF_OUTPUT && !event_is_off_cpu(event);
}
