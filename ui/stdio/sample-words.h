/* Words for the values in a sample that both script and the raw dump show. */
#pragma once

#include "util/base/output.h"

/* "4K", "2M" and so on; "N/A" for 0. */
void page_size_print(struct output *out, u64 size);
