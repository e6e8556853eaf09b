#include "ui/stdio/binaries.h"

#include "util/base/escape.h"

#define ID_WIDTH (2 * BUILD_ID_MAX_SIZE)

void binaries_print(struct output *out, const binary_vector *binaries)
{
	vector_for_each (binary, binaries) {
		output_printf(out, "%-*s ", ID_WIDTH, build_id_format(&binary->id).text);
		escape_terminal(out, binary->path);
		output_char(out, '\n');
	}
}

void kernel_parts_print(struct output *out, const struct kernel_parts *parts)
{
	vector_for_each (part, parts) {
		output_printf(out, "%-*s %16llx %16llx ", ID_WIDTH,
			      build_id_format(&part->build_id).text, part->start,
			      part->start ? part->start + part->size : 0);
		escape_terminal(out, part->path);
		output_char(out, '\n');
	}
}
