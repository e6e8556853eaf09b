/* damage SEED FROM TO: copies a file, with the cut or the corruption that the seed chooses. */
#include "tests/support/bytes.h"
#include "tests/support/random.h"
#include "util/base/file.h"
#include "util/base/message.h"

/* The header and the features hold most of the structure, and lie at the two ends. */
static size_t choose_offset(u64 *seed, size_t size)
{
	static const size_t reaches[] = { 512, 16384, SIZE_MAX };
	size_t reach = reaches[random_below(seed, ARRAY_SIZE(reaches))];
	size_t distance = random_below(seed, MIN(reach, size));

	return random_below(seed, 2) ? distance : size - 1 - distance;
}

static void corrupt(u64 *seed, u8 *bytes, size_t size)
{
	static const u64 extremes[] = { 0, 1, 8, 0x7f, 0xfff8, INT32_MAX, BIT(63), U64_MAX };
	size_t width = 1 << random_below(seed, 4), at = choose_offset(seed, size) / width * width;
	u64 value = random_below(seed, 2) ? extremes[random_below(seed, ARRAY_SIZE(extremes))]
					  : random_next(seed);

	if (random_below(seed, 3))
		memcpy(bytes + at, &value, MIN(width, size - at));
	else
		bytes[at] ^= BIT(random_below(seed, 8));
}

int main(int argc, char **argv)
{
	AUTO_FREE char *bytes = NULL;
	size_t size = 0;
	u64 seed = 0;
	struct error *error =
		argc == 4 ? parse_u64(argv[1], &seed) : error_new("usage: damage SEED FROM TO");

	if (error || (error = file_read_all(argv[2], &bytes, &size))) {
		message_error(error);
		return 1;
	}
	if (!random_below(&seed, 6))
		size = choose_offset(&seed, size);
	else
		for (u64 count = 1 << random_below(&seed, 6); size && count; count--)
			corrupt(&seed, (u8 *)bytes, size);
	save_bytes(argv[3], bytes, size);
	return 0;
}
