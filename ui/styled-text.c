#include "ui/styled-text.h"

#include <ctype.h>

#include "util/base/text.h"

/* Each of these looks at `next` for its kind of span, and gives what follows it, or NULL. */
typedef const char *span_parser(styled_text *text, const char *next, enum color style);

static void parse_run(styled_text *text, const char *start, const char *end, enum color style);

static const char *parse_code(styled_text *text, const char *next, enum color style)
{
	AUTO_FREE char *fence = xstrndup(next, strspn(next, "`"));
	const char *start = next + strlen(fence), *end = *fence ? strstr(start, fence) : NULL;

	if (!end)
		return NULL;
	for (; start < end; start++)
		vector_push(text, (struct styled_byte){ *start, COLOR_BOLD });
	return end + strlen(fence);
}

static const char *parse_emphasis(styled_text *text, const char *next, enum color style)
{
	const char *mark = text_after(next, "**") ? "**" : "*", *start = text_after(next, mark);
	const char *end = start && *start != ' ' ? strstr(start, mark) : NULL;

	if (!end || end[-1] == ' ')
		return NULL;
	parse_run(text, start, end, mark[1] ? COLOR_BOLD : COLOR_UNDERLINE);
	return end + strlen(mark);
}

static const char *parse_link(styled_text *text, const char *next, enum color style)
{
	const char *middle = *next == '[' ? strchr(next, ']') : NULL;
	const char *end = middle && middle[1] == '(' ? strchr(middle, ')') : NULL;

	if (!end)
		return NULL;
	parse_run(text, next + 1, middle, style);
	/* An address is of use in a terminal; another page is found by its label. */
	if (text_after(middle, "](http")) {
		vector_push(text, (struct styled_byte){ ' ', style });
		parse_run(text, middle + 1, end + 1, style);
	}
	return end + 1;
}

static const char *parse_character(styled_text *text, const char *next, enum color style)
{
	next += *next == '\\' && ispunct((u8)next[1]);
	vector_push(text, (struct styled_byte){ *next, style });
	return next + 1;
}

static void parse_run(styled_text *text, const char *start, const char *end, enum color style)
{
	static span_parser *const parsers[] = { parse_code, parse_emphasis, parse_link,
						parse_character };
	AUTO_FREE char *run = xstrndup(start, end - start);

	for (const char *next = run; *next;) {
		const char *rest = NULL;

		for (size_t i = 0; !rest; i++)
			rest = parsers[i](text, next, style);
		next = rest;
	}
}

styled_text styled_text_parse(const char *markdown, enum color plain)
{
	styled_text text = { 0 };

	parse_run(&text, markdown, strchr(markdown, '\0'), plain);
	return text;
}

static int range_width(const styled_text *text, size_t start, size_t end)
{
	int width = 0;

	for (size_t i = start; i < end; i++)
		width += (text->items[i].byte & 0xc0) != 0x80;
	return width;
}

int styled_text_width(const styled_text *text)
{
	return range_width(text, 0, text->count);
}

/* No style outlasts a word, since a pager may start at any line. */
static void print_word(struct output *out, const styled_text *text, size_t start, size_t end)
{
	enum color style = COLOR_NONE;

	for (size_t i = start; i <= end; i++) {
		enum color next = i < end ? text->items[i].style : COLOR_NONE;

		if (next != style && style != COLOR_NONE)
			output_color(out, COLOR_NONE);
		if (next != style && next != COLOR_NONE)
			output_color(out, next);
		style = next;
		if (i < end)
			output_char(out, text->items[i].byte);
	}
}

void styled_text_fill(struct output *out, const styled_text *text, int column, int indent,
		      int width)
{
	for (size_t start = 0, end; start < text->count; start = end + 1) {
		for (end = start; end < text->count && text->items[end].byte != ' ';)
			end++;

		int word_width = range_width(text, start, end);

		if (start && word_width && column + 1 + word_width > width) {
			output_printf(out, "\n%*s", indent, "");
			column = indent;
		} else if (start) {
			output_char(out, ' ');
			column++;
		}
		print_word(out, text, start, end);
		column += word_width;
	}
}
