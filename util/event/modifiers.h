/* The letters after an event or a group, as in "cycles:upp". */
#pragma once

#include "util/event/event.h"
#include "util/event/syntax.h"

/* Whether `text` holds nothing but such letters. */
bool modifiers_fit(const char *text);

/* An event's own come first, and then its group's add to them. Both accept an absent word. */
struct error *modifiers_apply_own(struct event *event, struct word letters) MUST_CHECK;
struct error *modifiers_apply_group(struct event *event, struct word letters) MUST_CHECK;
