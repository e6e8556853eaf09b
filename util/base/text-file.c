#include "util/base/text-file.h"

static bool has_utf16_mark(const char *text)
{
	return text_after(text, "\xff\xfe") || text_after(text, "\xfe\xff");
}

struct error *text_file_check_encoding(const char *path, const char *text, size_t size)
{
	/* Without a mark, every other byte of ASCII's characters is 0. */
	bool alternates =
		size >= 4 && !text[0] != !text[1] && !text[0] == !text[2] && !text[1] == !text[3];

	if (has_utf16_mark(text) || alternates)
		return error_new("'%s' is in UTF-16; save it as UTF-8", path);
	return NULL;
}

static void end_lines_at(char ending, char *text, size_t size)
{
	for (char *at = text; (at = memchr(at, ending, text + size - at));)
		*at++ = '\n';
}

struct error *text_file_lines(const char *path, char *text, size_t size, struct line_reader *lines)
{
	TRY(text_file_check_encoding(path, text, size));
	/* Where there are line feeds, a carriage return may be part of a name. */
	if (!memchr(text, '\n', size))
		end_lines_at('\r', text, size);
	end_lines_at('\0', text, size);
	*lines = line_reader_over(text);
	return NULL;
}

struct error *text_file_pasted(const char **text)
{
	if (has_utf16_mark(*text))
		return error_new("the value comes from a file in UTF-16; save that as UTF-8");
	*text = text_after(*text, BYTE_ORDER_MARK) ?: *text;
	return NULL;
}
