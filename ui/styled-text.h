/* A run of Markdown with its marks turned into styles, and its filling into lines. */
#pragma once

#include "util/base/output.h"
#include "util/base/vector.h"

struct styled_byte {
	char byte;
	enum color style;
};

/* Its owner frees it as any vector. */
typedef VECTOR(struct styled_byte) styled_text;

/* Code and **strong** text become bold, *emphasis* underlined, and a link its label. */
styled_text styled_text_parse(const char *markdown, enum color plain);
int styled_text_width(const styled_text *text);
/* Prints from `column` on, and carries a word that would pass `width` over to `indent`. */
void styled_text_fill(struct output *out, const styled_text *text, int column, int indent,
		      int width);
