/* Words for the values in a sample that several commands show. */
#pragma once

#include "util/base/output.h"

/* "4K", "2M" and so on; "N/A" for 0. */
void page_size_print(struct output *out, u64 size);
