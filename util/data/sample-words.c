#include "util/data/sample-words.h"

void page_size_print(struct output *out, u64 size)
{
	if (size)
		output_size(out, size);
	else
		output_string(out, "N/A");
}
