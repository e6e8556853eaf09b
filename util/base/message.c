#include "util/base/message.h"

#include <unistd.h>

#include "util/base/escape.h"
#include "util/base/memory.h"

int verbosity;
static const char *command_name;

void message_set_command(const char *name)
{
	command_name = name;
}

static void say(const char *label, const char *text)
{
	AUTO(output_release) struct output out = output_to_fd(STDERR_FILENO);

	if (verbosity == VERBOSITY_SILENT)
		return;
	output_string(&out, "perf");
	if (command_name)
		output_printf(&out, " %s", command_name);
	output_printf(&out, ": %s", label);
	escape_terminal_lines(&out, text);
	output_char(&out, '\n');
	error_free(output_flush(&out));
}

#define SAY_FORMATTED(label, format)                                  \
	do {                                                          \
		va_list arguments;                                    \
		va_start(arguments, format);                          \
		AUTO_FREE char *text = xvasprintf(format, arguments); \
		va_end(arguments);                                    \
		say(label, text);                                     \
	} while (0)

void message_warning(const char *format, ...)
{
	SAY_FORMATTED("warning: ", format);
}

void message_note(const char *format, ...)
{
	if (verbosity >= 0)
		SAY_FORMATTED("", format);
}

void message_debug(const char *format, ...)
{
	if (verbosity > 0)
		SAY_FORMATTED("", format);
}

void message_error(struct error *error)
{
	if (error)
		say("", error->message);
	error_free(error);
}

void message_error_as_warning(struct error *error)
{
	if (error)
		say("warning: ", error->message);
	error_free(error);
}
