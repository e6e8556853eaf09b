/* Damage that a seed repeats. */
#pragma once

#include "util/base/types.h"

/* A place among `size` bytes, most often near an end. */
size_t damage_offset(u64 *seed, size_t size);
/* Flips a bit, or gives 1 to 8 bytes a value that is extreme or random. */
void damage_field(u64 *seed, u8 *bytes, size_t size);
