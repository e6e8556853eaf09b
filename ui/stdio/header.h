/* What a recording says of itself and its machine, as comment lines: the text of --header. */
#pragma once

#include "util/data/reader.h"

/* `extended` is -I: the CPUs, NUMA nodes and caches in full. */
void header_print(struct output *out, const struct reader *reader, bool extended);
