/* The facts about a machine that a metric names with #. */
#pragma once

#include "util/capture/target.h"

/* In any letter case. Returns whether the name is known; the value is NaN if this machine does not
 * tell. */
bool metric_literal(const char *name, const struct target *target, double *value);
