/* Writes one line, on the screen or as plain text. Whatever it is given is made harmless first. */
#pragma once

#include "util/base/output.h"
#include "util/base/text.h"

enum style {
	STYLE_PLAIN,
	STYLE_BAR,
	STYLE_HEADING,
	STYLE_SELECTED,
	STYLE_HOT,
	STYLE_WARM,
	/* What is of less weight: addresses, source beside code, rules. */
	STYLE_FAINT,
	STYLE_ACCENT,
	/* Filled boxes. Neighbours take turns among the three for user code. */
	STYLE_BOX_1,
	STYLE_BOX_2,
	STYLE_BOX_3,
	STYLE_BOX_KERNEL,
	STYLE_COUNT,
};

struct pen {
	/* If set, the line goes here and not to the screen. */
	struct output *text;
	int row;
	/* It may lie off the screen, on either side. */
	int column;
	/* What STYLE_PLAIN stands for. On a selected line, every style does. */
	enum style ground;
};

void styles_define(bool color);
enum style style_of_percent(double percent);

int screen_width(void);
int screen_height(void);
bool screen_has_unicode(void);
void screen_clear(void);
void screen_show(void);
/* Clears a rectangle, and draws a line around its edge. */
void screen_frame(int row, int column, int height, int width);

/* The cells that `text` takes, once it is made harmless. */
int text_width(const char *text);
/* Adds it as lines that break only after `seam`, and are no wider than they must be. */
void text_wrap(struct string_list *lines, const char *text, const char *seam, int width);

void pen_write(struct pen *pen, enum style style, const char *text);
void pen_printf(struct pen *pen, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
/* Exactly `width` cells: padded on the right, or cut. */
void pen_fit(struct pen *pen, enum style style, const char *text, int width);
/* Fills the rest of the line with its ground. */
void pen_finish(struct pen *pen);
