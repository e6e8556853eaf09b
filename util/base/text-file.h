/*
 * Text as editors and shells on any system save it. It is UTF-8, with or without a byte order mark.
 */
#pragma once

#include "util/base/text.h"

/* Refuses UTF-16. `text` has a NUL after its `size` bytes, here and below. */
struct error *text_file_check_encoding(const char *path, const char *text, size_t size) MUST_CHECK;

/*
 * Checks the encoding, and starts to split `text` in place. LF, CRLF, CR or NUL may end its lines.
 */
struct error *text_file_lines(const char *path, char *text, size_t size, struct line_reader *lines)
	MUST_CHECK;

/* For an argument such as "$(cat list)": steps `*text` over the mark, or refuses UTF-16. */
struct error *text_file_pasted(const char **text) MUST_CHECK;
