/* What is mapped where, in one process or in the kernel. A zeroed address space is empty. */
#pragma once

#include "util/base/vector.h"

struct mapping {
	u64 start;
	/* The first address past it. */
	u64 end;
	/* The position in its object of the byte at `start`. */
	u64 position;
	/* See mapped-files.h. */
	u32 file;
	/* Equal in all shared mappings of the same memory, and 0 in a private one. */
	u32 shared_memory;
};

struct address_space {
	/* In order of address, and never overlapping. */
	VECTOR(struct mapping) mappings;
	/* The mapping found last, which is most often the one wanted next. */
	size_t recent;
};

/* A new mapping splits or replaces whatever it overlaps. */
void address_space_map(struct address_space *space, const struct mapping *mapping);
void address_space_unmap(struct address_space *space, u64 start, u64 end);

/* The mapping found last, if it holds `address`; or NULL. */
static inline const struct mapping *address_space_recall(const struct address_space *space,
							 u64 address)
{
	if (space->recent >= space->mappings.count)
		return NULL;

	const struct mapping *mapping = &space->mappings.items[space->recent];

	return mapping->start <= address && address < mapping->end ? mapping : NULL;
}

const struct mapping *address_space_search(struct address_space *space, u64 address);

/* The mapping that holds `address`, valid until the next change; or NULL. */
static inline const struct mapping *address_space_find(struct address_space *space, u64 address)
{
	return address_space_recall(space, address) ?: address_space_search(space, address);
}

bool address_space_equal(const struct address_space *a, const struct address_space *b);
void address_space_copy(struct address_space *to, const struct address_space *from);
void address_space_release(struct address_space *space);
