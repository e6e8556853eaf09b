#include "util/base/vector.h"

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	size_t doubled = MAX(*capacity * 2, 8);

	*capacity = MAX(doubled, needed);
	return xreallocarray(items, *capacity, item_size);
}
