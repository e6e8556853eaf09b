/*
 * Ranges that may nest or overlap, each with an id, by the points that they hold. Add them in any
 * order, then finish the index. A zeroed index is empty.
 */
#pragma once

#include "util/base/hash.h"
#include "util/base/vector.h"

struct indexed_range {
	u64 start;
	u64 end;
	u32 id;
	/* The nearest range before it that reaches past its start, or ID_NONE. */
	u32 outer;
};

struct range_index {
	VECTOR(struct indexed_range) ranges;
};

void range_index_add(struct range_index *index, u64 start, u64 end, u32 id);
void range_index_finish(struct range_index *index);
/* The highest id that holds `point`, or ID_NONE: in a tree numbered from its root, the deepest. */
u32 range_index_find(const struct range_index *index, u64 point);
void range_index_release(struct range_index *index);
