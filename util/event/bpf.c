#include "util/event/bpf.h"

#include <unistd.h>

#include "util/base/text.h"

static bool has_bpf_suffix(const char *text)
{
	return text_ends_with(text, ".c") || text_ends_with(text, ".o");
}

bool names_bpf_file(const char *text)
{
	return has_bpf_suffix(text) && !access(text, F_OK);
}

bool mentions_bpf_file(const char *text)
{
	return has_bpf_suffix(text) || strstr(text, ".c,") || strstr(text, ".o,") ||
	       strstr(text, ".c/") || strstr(text, ".o/");
}
