/* The linker's fingerprint of a binary. */
#pragma once

#include "util/base/types.h"

#define BUILD_ID_MAX_SIZE 20

/* A size of 0 means that there is none. Bytes past `size` are zero. */
struct build_id {
	u8 bytes[BUILD_ID_MAX_SIZE];
	u8 size;
};

struct build_id_text {
	char text[2 * BUILD_ID_MAX_SIZE + 1];
};

/* Keeps at most BUILD_ID_MAX_SIZE bytes, as recordings do. */
struct build_id build_id_from(const void *bytes, size_t size);
struct build_id_text build_id_format(const struct build_id *id);

/* Old recordings pad short ids with zeroes and store no size, so sizes are not compared. */
static inline bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}
