/* One name can stand for an event on each of several PMUs. These show them as one, or apart. */
#pragma once

#include "util/base/error.h"
#include "util/event/event.h"

/* An event that is on several kinds of core gets back the name that was typed, and `merged_into`.
 */
void events_merge_cores(const struct event_list *events);
/* Each box of an uncore PMU gets a name of its own. */
void events_name_boxes(const struct event_list *events);

/* For --cputype, whose value is a struct event_list. */
struct error *option_parse_core_type(void *value, const char *text) MUST_CHECK;
