#include "util/data/sample-words.h"

void page_size_print(struct output *out, u64 size)
{
	const char *unit = "BKMG";

	if (!size) {
		output_string(out, "N/A");
		return;
	}
	for (; size >= 1024 && unit[1]; size /= 1024)
		unit++;
	output_unsigned(out, size, 0);
	output_char(out, *unit);
}
