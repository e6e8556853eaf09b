/* /tmp/perf-PID.map, in which a JIT compiler lists its code: "START SIZE NAME" on each line. */
#pragma once

#include "util/symbol/symbol-table.h"

/* The names lie in `*text`, which the caller frees. Only `force` reads another user's map. */
struct error *jit_map_read(const char *path, bool force, struct symbol_table *table, char **text)
	MUST_CHECK;
