#include "tests/support/damage.h"

#include "tests/support/random.h"

/* The header and the features hold most of the structure, and lie at the two ends. */
size_t damage_offset(u64 *seed, size_t size)
{
	static const size_t reaches[] = { 512, 16384, SIZE_MAX };
	size_t reach = reaches[random_below(seed, ARRAY_SIZE(reaches))];
	size_t distance = random_below(seed, MIN(reach, size));

	return random_below(seed, 2) ? distance : size - 1 - distance;
}

void damage_field(u64 *seed, u8 *bytes, size_t size)
{
	static const u64 extremes[] = { 0, 1, 8, 0x7f, 0xfff8, INT32_MAX, BIT(63), U64_MAX };
	size_t width = 1 << random_below(seed, 4), at = damage_offset(seed, size) / width * width;
	u64 value = random_below(seed, 2) ? extremes[random_below(seed, ARRAY_SIZE(extremes))]
					  : random_next(seed);

	if (!size)
		return;
	if (random_below(seed, 3))
		memcpy(bytes + at, &value, MIN(width, size - at));
	else
		bytes[at] ^= BIT(random_below(seed, 8));
}
