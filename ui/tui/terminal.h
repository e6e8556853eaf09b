/*
 * The terminal, taken over through slang. There is one, so this module has the only state of its
 * kind. However perf ends or is suspended, the terminal is given back as it was.
 */
#pragma once

#include "util/base/error.h"

/* Beside these, a key is its byte. */
enum key {
	KEY_NONE,
	KEY_TAB = '\t',
	KEY_ENTER = '\r',
	KEY_ESCAPE = 0x1b,
	KEY_BACKSPACE = 0x7f,
	KEY_UP = 0x1000,
	KEY_DOWN,
	KEY_LEFT,
	KEY_RIGHT,
	KEY_PAGE_UP,
	KEY_PAGE_DOWN,
	KEY_HOME,
	KEY_END,
	KEY_BACK_TAB,
	KEY_F1,
	/* The terminal has gone. */
	KEY_HANGUP,
};

/* Whether stdout is a terminal on which a cursor can be moved. */
bool terminal_is_usable(void);
/* Until it is closed, what goes to stderr is kept back, and then printed. */
struct error *terminal_open(void) MUST_CHECK;
void terminal_close(void);

/* KEY_NONE when the time is up or the screen has to be drawn again. -1 waits for ever. */
int terminal_read_key(int timeout_ms);
/* Whether the screen has to be drawn again. */
bool terminal_is_stale(void);
/* Takes in a new size, or a return from Ctrl-Z. */
void terminal_catch_up(void);
/* All that has been kept back, which the caller frees. */
char *terminal_messages(void);
