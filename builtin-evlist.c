#include "ui/command.h"

static struct error *run(struct invocation *call)
{
	return error_new("this command is not written yet");
}

const struct command evlist_command = { .name = "evlist", .summary = "", .run = run };
