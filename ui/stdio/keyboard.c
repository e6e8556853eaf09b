#include "ui/stdio/keyboard.h"

#include <signal.h>
#include <unistd.h>

void keyboard_open(struct keyboard *keyboard)
{
	keyboard->is_open = !tcgetattr(STDIN_FILENO, &keyboard->as_found);
	if (!keyboard->is_open)
		return;

	struct termios mode = keyboard->as_found;

	mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
	mode.c_cc[VMIN] = mode.c_cc[VTIME] = 0;
	/* We send these two signals ourselves, once the terminal is as it was. */
	mode.c_cc[VSUSP] = mode.c_cc[VQUIT] = _POSIX_VDISABLE;
	tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

char keyboard_read(struct keyboard *keyboard)
{
	const cc_t *special = keyboard->as_found.c_cc;
	cc_t key;

	if (!keyboard->is_open || read(STDIN_FILENO, &key, 1) != 1 || !key)
		return 0;
	if (key != special[VSUSP] && key != special[VQUIT])
		return (char)key;
	keyboard_close(keyboard);
	kill(0, key == special[VSUSP] ? SIGTSTP : SIGQUIT);
	keyboard_open(keyboard);
	return 0;
}

void keyboard_close(struct keyboard *keyboard)
{
	if (keyboard->is_open)
		tcsetattr(STDIN_FILENO, TCSANOW, &keyboard->as_found);
	keyboard->is_open = false;
}
