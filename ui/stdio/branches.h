/* What a report says of branches, beside its rows. */
#pragma once

#include "util/base/output.h"
#include "util/profile/branch-kinds.h"

/* Prints nothing if no branch had a type. */
void branch_statistics_print(struct output *out, const struct branch_statistics *statistics);
