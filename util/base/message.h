/*
 * What perf says on stderr without failing: one line behind the command's name, worded like an
 * error (see error.h), with control characters escaped. Safe from any thread.
 */
#pragma once

#include "util/base/error.h"

/* Below 0 under -q; raised by each -v. */
extern int verbosity;
/* Not even warnings and errors are printed. */
#define VERBOSITY_SILENT (-2)

/* Names the running command, once, before any thread starts. */
void message_set_command(const char *name);

/* A result may be wrong or incomplete. Even -q shows it. */
void message_warning(const char *format, ...) PRINTF_LIKE(1, 2);
/* perf made a choice that the user should know of. -q hides it. */
void message_note(const char *format, ...) PRINTF_LIKE(1, 2);
/* Only -v shows it. */
void message_debug(const char *format, ...) PRINTF_LIKE(1, 2);

/* These print an error, if there is one, and free it. */
void message_error(struct error *error);
void message_error_as_warning(struct error *error);
