#include "ui/stdio/branches.h"

#include "util/profile/histogram.h"

void branch_statistics_print(struct output *out, const struct branch_statistics *statistics)
{
	if (!statistics->total)
		return;
	output_string(out, "#\n# Branch Statistics:\n#\n");
	for (u32 kind = 0; kind < KIND_COUNT; kind++)
		if (statistics->by_kind[kind])
			output_printf(out, "%8s: %5.1f%%\n", branch_kind_name(kind),
				      percent_of(statistics->by_kind[kind], statistics->total));
}
