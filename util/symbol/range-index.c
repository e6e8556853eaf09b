#include "util/symbol/range-index.h"

void range_index_add(struct range_index *index, u64 start, u64 end, u32 id)
{
	if (start < end)
		vector_push(&index->ranges, (struct indexed_range){ start, end, id, ID_NONE });
}

static int compare_starts(const void *left, const void *right)
{
	const struct indexed_range *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

void range_index_finish(struct range_index *index)
{
	struct indexed_range *ranges = index->ranges.items;

	vector_sort(&index->ranges, compare_starts);
	for (u32 i = 1; i < index->ranges.count; i++) {
		u32 outer = i - 1;

		while (outer != ID_NONE && ranges[outer].end <= ranges[i].start)
			outer = ranges[outer].outer;
		ranges[i].outer = outer;
	}
}

/* The last range that starts at or before `point`, or ID_NONE. */
static u32 last_begun(const struct range_index *index, u64 point)
{
	u32 begun = vector_count_leading(range, &index->ranges, range->start <= point);

	return begun ? begun - 1 : ID_NONE;
}

u32 range_index_find(const struct range_index *index, u64 point)
{
	const struct indexed_range *ranges = index->ranges.items;
	u32 highest = ID_NONE;

	for (u32 at = last_begun(index, point); at != ID_NONE; at = ranges[at].outer)
		if (point < ranges[at].end && (highest == ID_NONE || ranges[at].id > highest))
			highest = ranges[at].id;
	return highest;
}

void range_index_release(struct range_index *index)
{
	vector_release(&index->ranges);
}
