#include "ui/tui/pen.h"

#include <slang.h>

#include "ui/heat.h"
#include "util/base/escape.h"
#include "util/base/memory.h"

void styles_define(bool color)
{
	static const struct {
		const char *ink, *paper;
		SLtt_Char_Type without_color;
	} styles[STYLE_COUNT] = {
		[STYLE_PLAIN] = { "default", "default", 0 },
		[STYLE_BAR] = { "white", "blue", SLTT_REV_MASK },
		[STYLE_HEADING] = { "white", "blue", SLTT_BOLD_MASK },
		[STYLE_SELECTED] = { "black", "brown", SLTT_REV_MASK },
		[STYLE_HOT] = { "red", "default", SLTT_BOLD_MASK },
		[STYLE_WARM] = { "green", "default", 0 },
		[STYLE_FAINT] = { "cyan", "default", 0 },
		[STYLE_ACCENT] = { "magenta", "default", 0 },
		[STYLE_BOX_1] = { "white", "red", 0 },
		[STYLE_BOX_2] = { "white", "magenta", 0 },
		[STYLE_BOX_3] = { "black", "green", 0 },
		[STYLE_BOX_KERNEL] = { "black", "cyan", 0 },
	};

	SLtt_Use_Ansi_Colors &= color;
	for (int style = 0; style < STYLE_COUNT; style++) {
		SLtt_set_color(style, NULL, styles[style].ink, styles[style].paper);
		SLtt_set_mono(style, NULL, styles[style].without_color);
	}
	if (SLtt_tgetnum("Co") < 256)
		return;
	SLtt_set_color(STYLE_BOX_1, NULL, "black", "color167");
	SLtt_set_color(STYLE_BOX_2, NULL, "black", "color173");
	SLtt_set_color(STYLE_BOX_3, NULL, "black", "color209");
}

enum style style_of_percent(double percent)
{
	return percent >= HOT_PERCENT	? STYLE_HOT
	       : percent > WARM_PERCENT ? STYLE_WARM
					: STYLE_PLAIN;
}

int screen_width(void)
{
	return SLtt_Screen_Cols;
}

int screen_height(void)
{
	return SLtt_Screen_Rows;
}

bool screen_has_unicode(void)
{
	return SLsmg_is_utf8_mode();
}

void screen_clear(void)
{
	SLsmg_set_color(STYLE_PLAIN);
	SLsmg_fill_region(0, 0, screen_height(), screen_width(), ' ');
}

void screen_show(void)
{
	SLsmg_gotorc(screen_height() - 1, 0);
	SLsmg_refresh();
}

void screen_frame(int row, int column, int height, int width)
{
	SLsmg_set_color(STYLE_PLAIN);
	SLsmg_fill_region(row, column, height, width, ' ');
	SLsmg_draw_box(row, column, height, width);
}

static int cells_in(const struct output *safe)
{
	u8 *bytes = (u8 *)safe->bytes;
	int cells = 0;

	/* slang measures from where it last drew, and is slow, so it is asked only if need be. */
	while ((size_t)cells < safe->size && bytes[cells] < 0x80)
		cells++;
	if ((size_t)cells == safe->size)
		return cells;
	SLsmg_gotorc(0, 0);
	return (int)SLsmg_strwidth(bytes, bytes + safe->size);
}

int text_width(const char *text)
{
	AUTO(output_release) struct output safe = { 0 };

	escape_terminal(&safe, text);
	return cells_in(&safe);
}

void text_wrap(struct string_list *lines, const char *text, const char *seam, int width)
{
	for (const char *end = text; text_width(text) > width; end = text) {
		/* The first piece is taken even if it is too wide. */
		for (const char *next; (next = strstr(end, seam)); end = next + strlen(seam)) {
			AUTO_FREE char *longer = xasprintf("%.*s", (int)(next - text), text);

			if (end != text && text_width(longer) > width)
				break;
		}
		if (end == text)
			break;
		vector_push(lines, xasprintf("%.*s", (int)(end - text), text));
		text = end;
	}
	string_list_add(lines, text);
}

static void put(struct pen *pen, enum style style, struct output *safe)
{
	int cells = cells_in(safe);

	if (pen->text) {
		output_bytes(pen->text, safe->bytes, safe->size);
	} else {
		SLsmg_set_color(style == STYLE_PLAIN || pen->ground == STYLE_SELECTED ? pen->ground
										      : style);
		SLsmg_gotorc(pen->row, pen->column);
		SLsmg_write_string(output_text(safe));
	}
	pen->column += cells;
}

void pen_write(struct pen *pen, enum style style, const char *text)
{
	AUTO(output_release) struct output safe = { 0 };

	escape_terminal(&safe, text);
	put(pen, style, &safe);
}

void pen_printf(struct pen *pen, enum style style, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = xvasprintf(format, arguments);
	va_end(arguments);
	pen_write(pen, style, text);
}

void pen_fit(struct pen *pen, enum style style, const char *text, int width)
{
	AUTO(output_release) struct output safe = { 0 };

	escape_terminal(&safe, text);
	/* slang takes what is narrower than its limit. */
	if (cells_in(&safe) > width)
		safe.size = width > 0 ? SLsmg_strbytes((u8 *)safe.bytes,
						       (u8 *)safe.bytes + safe.size, width + 1)
				      : 0;
	output_repeat(&safe, ' ', width - cells_in(&safe));
	put(pen, style, &safe);
}

void pen_finish(struct pen *pen)
{
	if (pen->text)
		output_char(pen->text, '\n');
	else
		pen_fit(pen, STYLE_PLAIN, "", screen_width() - pen->column);
}
