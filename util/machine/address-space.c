#include "util/machine/address-space.h"

static size_t first_ending_after(const struct address_space *space, u64 address)
{
	size_t low = 0, high = space->mappings.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (space->mappings.items[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Makes [start, end) hold `mapping`, or nothing if that is NULL. */
static void replace_range(struct address_space *space, u64 start, u64 end,
			  const struct mapping *mapping)
{
	if (start >= end)
		return;
	vector_reserve(&space->mappings, 2);

	struct mapping *all = space->mappings.items, pieces[3];
	size_t first = first_ending_after(space, start), past = first, count = 0;

	while (past < space->mappings.count && all[past].start < end)
		past++;
	if (past > first && all[first].start < start) {
		pieces[count] = all[first];
		pieces[count++].end = start;
	}
	if (mapping)
		pieces[count++] = *mapping;
	if (past > first && all[past - 1].end > end) {
		pieces[count] = all[past - 1];
		pieces[count].position += end - pieces[count].start;
		pieces[count++].start = end;
	}
	memmove(all + first + count, all + past, (space->mappings.count - past) * sizeof(*all));
	memcpy(all + first, pieces, count * sizeof(*all));
	space->mappings.count = space->mappings.count + count - (past - first);
}

void address_space_map(struct address_space *space, const struct mapping *mapping)
{
	replace_range(space, mapping->start, mapping->end, mapping);
}

void address_space_unmap(struct address_space *space, u64 start, u64 end)
{
	replace_range(space, start, end, NULL);
}

const struct mapping *address_space_search(struct address_space *space, u64 address)
{
	space->recent = first_ending_after(space, address);
	return address_space_recall(space, address);
}

bool address_space_equal(const struct address_space *a, const struct address_space *b)
{
	size_t count = a->mappings.count;

	return count == b->mappings.count &&
	       (!count ||
		!memcmp(a->mappings.items, b->mappings.items, count * sizeof(struct mapping)));
}

void address_space_copy(struct address_space *to, const struct address_space *from)
{
	size_t count = from->mappings.count;

	address_space_release(to);
	to->mappings.items = xmemdup(from->mappings.items, count * sizeof(struct mapping));
	to->mappings.count = to->mappings.capacity = count;
}

void address_space_release(struct address_space *space)
{
	vector_release(&space->mappings);
}
