/* The answer of `perf doctor`. */
#pragma once

#include "util/capture/checkup.h"

void checkup_print(struct output *out, struct checkup *checkup);
