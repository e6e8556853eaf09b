/* Attributes back to names. */
#pragma once

#include "util/event/event.h"

/* A name with modifiers, such as "cycles:u", for a recording that stores none. Free it. */
char *event_attr_name(const struct event_attr *attr);
