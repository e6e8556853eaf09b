/* damage SEED FROM TO: copies a file, with the cut or the corruption that the seed chooses. */
#include "tests/support/damage.h"
#include "tests/support/bytes.h"
#include "tests/support/random.h"
#include "util/base/file.h"
#include "util/base/message.h"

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
		size = damage_offset(&seed, size);
	else
		for (u64 count = 1 << random_below(&seed, 6); count; count--)
			damage_field(&seed, (u8 *)bytes, size);
	save_bytes(argv[3], bytes, size);
	return 0;
}
