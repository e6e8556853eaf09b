/* The pages of Documentation/, which the build embeds, and their drawing as text. */
#pragma once

#include "util/base/output.h"

struct manual_page {
	/* The file's name without ".md": "perf-record". */
	const char *name;
	const char *markdown;
};

/* Ends with a zeroed page. scripts/embed-manual writes it. */
extern const struct manual_page manual_pages[];

/* Fills paragraphs and lists to `width` columns. Code blocks are never wrapped. */
void manual_print(struct output *out, const char *markdown, int width);
