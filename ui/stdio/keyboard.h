/* Single keys from a terminal on stdin, for a display that is no full screen. */
#pragma once

#include <termios.h>

#include "util/base/types.h"

/* A zeroed one is closed, and has no keys. */
struct keyboard {
	bool is_open;
	struct termios as_found;
};

/* Does nothing unless stdin is a terminal. */
void keyboard_open(struct keyboard *keyboard);
/* A key that has been pressed, or 0. It never waits. */
char keyboard_read(struct keyboard *keyboard);
/* Leaves the terminal as it was found. */
void keyboard_close(struct keyboard *keyboard);
