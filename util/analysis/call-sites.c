#include "util/analysis/call-sites.h"

#include <fnmatch.h>

const char *frame_function(const struct frame *frame)
{
	const struct symbol *symbol = frame_symbol(frame);

	return symbol ? symbol_name(frame->object, symbol) : "";
}

bool name_matches_any(const char *name, const char *patterns)
{
	AUTO_FREE char *copy = xstrdup(patterns);

	for (char *rest = copy; rest;)
		if (!fnmatch(strsep(&rest, " "), name, 0))
			return true;
	return false;
}

char *call_site_name(const struct frame *frame, u64 address, const char *offset_prefix)
{
	const struct symbol *symbol = frame_symbol(frame);

	if (!symbol)
		return xasprintf("0x%llx", address);
	return xasprintf("%s+%s%llx", symbol_name(frame->object, symbol), offset_prefix,
			 frame->position - symbol->start);
}
