/* An event's attribute as text: each field that is not zero, under the kernel's name for it. */
#pragma once

#include "util/base/output.h"
#include "util/event/event.h"

/* Prints NAME `equals` VALUE for each field, with commas between them. */
void attributes_print(struct output *out, const struct event_attr *attr, const char *equals);
